import { LRUCache } from "lru-cache";
import type { TraceFile } from "../analysis/trace-file";
import type { TraceSource } from "../traces/members";

const MOST_KEPT = 8;

/** The files that were indexed last, so that the next operation on one need not index it again. */
export class TraceFilePool {
  private readonly files = new LRUCache<string, TraceFile>({ max: MOST_KEPT, dispose: (file) => file.close() });

  /** One that is indexed to its end, under the same mapping, and unchanged on the disk. The caller closes it. */
  find(source: TraceSource): TraceFile | undefined {
    const file = this.files.get(source.path);
    return file?.isWhole && file.compareWith(source) === "same" ? file.retain() : undefined;
  }

  keep(file: TraceFile): void {
    if (this.files.get(file.source.path) !== file) this.files.set(file.source.path, file.retain());
  }

  clear(): void {
    this.files.clear();
  }
}
