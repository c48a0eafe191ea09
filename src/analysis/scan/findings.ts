/** What a probe has found in a file so far, kept on the disk as it comes, so that a scan resumes. */
import { readdir } from "node:fs/promises";
import path from "node:path";
import { getJournalPath, Journal } from "../../ask/runs/journal";
import type { Precision } from "../../engine/devices";
import { sha256 } from "../../store/hash";
import { cacheFolder, resolveLinks } from "../../store/paths";
import { type Finding, findingSchema } from "./finding";

export interface FindingsAddress {
  /** The file or folder that is scanned. */
  readonly file: string;
  /** Of all but the trace that changes a score. */
  readonly scoringHash: string;
  /** Each shard has a journal of its own. A scan of the whole takes up what they have found. */
  readonly shard?: string;
}

/** By the key of a trace's turns, so they follow it when its file grows or is edited. */
export class Findings {
  private constructor(private readonly journal: Journal) {}

  static async open({ file, scoringHash, shard }: FindingsAddress): Promise<Findings> {
    const folder = path.join(cacheFolder(), "scans", sha256(scoringHash + resolveLinks(path.resolve(file))));
    const own = getJournalPath(path.join(folder, shard ?? "whole"));
    const names = shard ? [] : await readdir(folder).catch(() => []);
    const others = names.map((name) => path.join(folder, name)).filter((one) => one !== own && /\.journal$/.test(one));
    return new Findings(await Journal.open(own, others));
  }

  get(precision: Precision, key: number): Finding | undefined {
    return this.journal.recall(`${precision} ${key}`, findingSchema);
  }

  keep(precision: Precision, key: number, finding: Finding): void {
    this.journal.keep(`${precision} ${key}`, finding);
  }

  close(): Promise<void> {
    return this.journal.close(true);
  }
}
