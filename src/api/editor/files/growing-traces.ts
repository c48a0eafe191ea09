import { LRUCache } from "lru-cache";
import type { TracePage } from "../../../traces/editor-map";
import type { Trace } from "../../../traces/trace";

interface Growing {
  readonly trace: Trace;
  /** Among those that are written together. */
  readonly place: number;
}

type Version = Growing & { readonly page: TracePage };

/** Traces that a model is still writing. Until it ends, they stand in for the rows of their file. */
export class GrowingTraces {
  private readonly latest = new Map<string, readonly Trace[]>();
  /** An editor takes a while to show a version, and by the time that it says so there may be a newer one. */
  private readonly served = new LRUCache<string, Version>({ max: 16 });

  /** @param traces Undefined once the file holds them. */
  set(file: string, traces: readonly Trace[] | undefined): void {
    if (traces) this.latest.set(file, traces);
    else this.latest.delete(file);
  }

  find(file: string, id: string): Growing | undefined {
    const traces = this.latest.get(file) ?? [];
    const place = traces.findIndex((trace) => trace.id === id);
    return place < 0 ? undefined : { trace: traces[place], place };
  }

  remember(file: string, version: Version): void {
    this.served.set(`${file}\0${version.page.text}`, version);
  }

  /** The version that was served as this text. */
  recall(file: string, text: string): Version | undefined {
    return this.served.get(`${file}\0${text}`);
  }
}
