import { createHash } from "node:crypto";
import { closeSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { storedMappings } from "../lenses/workspace";
import type { FieldSample } from "../protocol/files";
import { readRegion } from "../store/byte-reader";
import { openToRead } from "../store/files";
import type { DownloadHost } from "../store/hub/repository";
import type { TaskContext } from "../store/progress";
import { openScratchFile } from "../store/scratch-file";
import { isDumpFile } from "../traces/dumps/dump";
import { prepareToScan } from "../traces/dumps/origin";
import type { Checkpoint, ScanInput } from "../traces/index/scan";
import { TraceIndex } from "../traces/index/trace-index";
import { type Mapping, Unmapped } from "../traces/mapping";
import { listMembers, getStamp, type TraceSource } from "../traces/members";
import { lazyTraces, type Trace, type Traces } from "../traces/trace";
import { runJob } from "./jobs/run-job";

interface ScanOptions extends Pick<ScanInput, "limit" | "required"> {
  readonly onGrow?: () => void;
}

const SAMPLED_BYTES = 1 << 20;

/** A file or folder, with what `tracescope.json` says of it. */
export async function resolveTraceSource(
  path: string,
  workspaceFolder?: string,
  given?: Mapping,
): Promise<TraceSource> {
  return { path, given, stored: await storedMappings(path, workspaceFolder) };
}

/** An open file or folder of traces. Jobs do the reading, and fill its index as they go. */
export class TraceFile {
  readonly index: TraceIndex;
  /** Whether the index holds every trace that the file had when it was last scanned. */
  isWhole = false;
  private stamps: ReturnType<typeof getStamp>[];
  private resumable?: { readonly checkpoint: Checkpoint; readonly sample: string };
  private users = 1;

  constructor(readonly source: TraceSource) {
    const members = listMembers(source);
    this.stamps = members.map(getStamp);
    this.index = new TraceIndex(members, openScratchFile());
  }

  /** Those that have been found so far. */
  get traces(): Traces {
    return lazyTraces(this.index.length, (number) => this.index.trace(number));
  }

  /** Where the file is a dump, its first trace, which says what that holds. Otherwise one with no turns. */
  get firstTrace(): Pick<Trace, "turns"> {
    const { index } = this;
    return index.length > 0 && isDumpFile(index.members[0].file) ? index.trace(0) : { turns: [] };
  }

  /** Finds the traces, or those that were appended since the last time. Throws `Unmapped` where a user has to be asked. */
  scan(task: DownloadHost, { limit, required, onGrow }: ScanOptions = {}): Promise<void> {
    return this.borrow(async ({ members, scratch }) => {
      await prepareToScan(members[0], task);
      const from = this.resumable?.checkpoint;
      [this.resumable, this.isWhole] = [undefined, false];
      this.stamps = members.map(getStamp);
      // Taken first, or a file that is rewritten during the scan would pass for one that has only grown.
      const sample = members[0].name === undefined ? this.sampleBefore(this.stamps[0].size) : "";
      let isFirst = true;
      const input = { path: this.source.path, required, members, scratch, from, limit };
      const result = await runJob("scanTraces", input, task, (part) => {
        if (from && isFirst) this.index.forgetProblemsAfter(from.line);
        isFirst = false;
        this.index.append(part);
        onGrow?.();
      });
      if ("question" in result) throw new Unmapped(result.message, result.question);
      const { checkpoint } = result;
      this.resumable = checkpoint && { checkpoint, sample };
      this.isWhole = limit === undefined;
    });
  }

  /** How the disk differs from what was scanned. What has only grown can be scanned on. */
  compareWith(source: TraceSource): "same" | "grown" | "changed" {
    const members = listMembers(source);
    if (!isDeepStrictEqual(members, this.index.members)) return "changed";
    const stamps = members.map(getStamp);
    if (isDeepStrictEqual(stamps, this.stamps)) return "same";
    const [[now], [then], { resumable }] = [stamps, this.stamps, this];
    const hasGrown = resumable && now.inode === then.inode && now.size > then.size;
    return hasGrown && this.sampleBefore(then.size) === resumable.sample ? "grown" : "changed";
  }

  /** Searches the traces from a number on, which is where some earlier search ended. */
  search(
    terms: readonly string[],
    from: number,
    task: TaskContext,
    onFound: (numbers: number[]) => void,
  ): Promise<void> {
    return this.borrow(({ members, scratch, blocks }) =>
      runJob(
        "searchTraces",
        { members, scratch, terms, blocks: blocks.filter(({ first }) => first >= from) },
        task,
        onFound,
      ),
    );
  }

  sampleFields(): Promise<FieldSample[]> {
    return runJob("sampleFields", this.index.members[0]);
  }

  /** The traces stay readable until the work ends, even if the file is closed meanwhile. */
  async borrow<Result>(work: (index: TraceIndex) => Promise<Result>): Promise<Result> {
    this.retain();
    try {
      return await work(this.index);
    } finally {
      this.close();
    }
  }

  /** Keeps it open until one more `close`. */
  retain(): this {
    if (this.users === 0) throw new Error(`${this.source.path} is no longer open.`);
    this.users++;
    return this;
  }

  close(): void {
    if (--this.users === 0) closeSync(this.index.scratch);
  }

  /**
   * A fingerprint of what has been scanned. Its two ends are enough: an edit between them all but always moves the
   * second.
   */
  private sampleBefore(offset: number): string {
    const length = Math.min(offset, SAMPLED_BYTES);
    if (length === 0) return "";
    const fd = openToRead(this.index.members[0].file);
    try {
      const ends = [0, offset - length].map((start) => readRegion({ fd, start, end: start + length }));
      return createHash("sha256").update(ends[0]).update(ends[1]).digest("hex");
    } finally {
      closeSync(fd);
    }
  }
}
