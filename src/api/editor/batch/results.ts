import { randomUUID } from "node:crypto";
import type { KeptResult } from "../../../protocol/probes";
import type { Result } from "../../../protocol/results";
import { InputError } from "../../../store/errors";
import type { FiledSet } from "./sets";

interface Entry {
  result: Result;
  readonly sets: readonly FiledSet[];
}

/** The results that are on screen, each with its traces as they were, so that editing a file cannot mismatch the two. */
export class Results {
  private readonly entries = new Map<string, Entry>();

  keep(result: Result, sets: readonly FiledSet[]): KeptResult {
    const id = randomUUID();
    this.entries.set(id, { result, sets });
    return { id, result };
  }

  get(id: string): Entry {
    const entry = this.entries.get(id);
    if (!entry) throw new InputError("Trace Scope has restarted since this result was made. Run its command again.");
    return entry;
  }

  forget(id: string): void {
    this.entries.delete(id);
  }
}
