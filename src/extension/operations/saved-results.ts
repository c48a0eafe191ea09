/** Results in the working state: those whose tabs are open, and the report of each probe that was trained here. */
import { existsSync, readFileSync } from "node:fs";
import type { ViewColumn } from "vscode";
import type { Values } from "../../protocol/fields";
import type { Outcome } from "../../protocol/operations";
import { shortenToHash, type WorkingState } from "../working-state";

const KEY = "results";

/** The probe that a result is about. */
export interface ResultProbe {
  readonly file: string;
  /** Of the file when the result was made. */
  readonly hash?: string;
  /** The first lens that had it. */
  readonly lens?: string;
}

export interface SavedResult {
  readonly outcome: Outcome;
  /** Those of the form, which "Options…" starts from. */
  readonly values: Values;
  readonly probe?: ResultProbe;
}

export interface TabPlace {
  readonly id: string;
  readonly viewColumn: ViewColumn;
  readonly isVisible: boolean;
}

export function hashProbeFile(file: string): string | undefined {
  return existsSync(file) ? shortenToHash(readFileSync(file)) : undefined;
}

export class SavedResults {
  constructor(private readonly state: WorkingState) {}

  get places(): readonly TabPlace[] {
    return this.state.get(KEY) ?? [];
  }

  recall(id: string): SavedResult | undefined {
    return this.state.getLarge(`result ${id}`) as SavedResult | undefined;
  }

  keep(id: string, result: SavedResult): void {
    this.state.setLarge(`result ${id}`, result);
  }

  place(place: TabPlace): void {
    this.state.set(KEY, [...new Map([...this.places, place].map((one) => [one.id, one])).values()]);
  }

  forget(id: string): void {
    this.state.setLarge(`result ${id}`, undefined);
    this.state.set(
      KEY,
      this.places.filter((place) => place.id !== id),
    );
  }

  /** A probe's file holds only its figures. The whole report is found by that file's content, so it survives a move. */
  recallTraining(file: string): SavedResult | undefined {
    const hash = hashProbeFile(file);
    const saved = hash === undefined ? undefined : (this.state.getLarge(`training ${hash}`) as SavedResult | undefined);
    return saved && { ...saved, probe: { ...saved.probe, file } };
  }

  keepTraining(result: SavedResult): void {
    if (result.probe?.hash !== undefined) this.state.setLarge(`training ${result.probe.hash}`, result);
  }
}
