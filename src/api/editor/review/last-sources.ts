import type { TraceFile } from "../../../analysis/trace-file";
import type { WithSources } from "../../../protocol/review";
import type { Gathered } from "../../../review/gather";

/** What the sources said last. A decision redraws every view, and must not fit a probe again for each. */
export class LastSources {
  private last?: { readonly key: string; readonly file: TraceFile; readonly gathered: Gathered };

  async recall(
    file: TraceFile,
    { sources, mayReuse }: WithSources,
    gather: () => Promise<Gathered>,
  ): Promise<Gathered> {
    const key = JSON.stringify([sources, file.index.length]);
    if (mayReuse && this.last?.file === file && this.last.key === key) return this.last.gathered;
    const gathered = await gather();
    this.last = { key, file, gathered };
    return gathered;
  }
}
