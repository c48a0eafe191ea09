import { setTimeout } from "node:timers/promises";
import type { TraceFile } from "../../../analysis/trace-file";
import { isCancellation } from "../../../store/errors";

/** A search that ends this soon is waited for, so that the list of a small file never shows half of its matches. */
const PATIENCE_MS = 500;

/** A search of a file's texts, which goes on to the traces that the file gains. */
export class Search {
  /** The numbers of the traces that match, in order. */
  readonly found: number[] = [];
  private searched = 0;
  private running?: Promise<void>;
  private failure?: Error;
  private readonly life = new AbortController();

  constructor(
    private readonly file: TraceFile,
    readonly terms: readonly string[],
    private readonly onChange: () => void,
  ) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  async catchUp(): Promise<void> {
    if (!this.running && this.searched < this.file.index.length) {
      this.running = this.run();
      await Promise.race([this.running, setTimeout(PATIENCE_MS)]);
    }
    if (this.failure) throw this.failure;
  }

  cancel(): void {
    this.life.abort();
  }

  private async run(): Promise<void> {
    const from = this.searched;
    this.searched = this.file.index.length;
    try {
      await this.file.search(this.terms, from, { signal: this.life.signal }, (numbers) => {
        this.found.push(...numbers);
        this.onChange();
      });
    } catch (error) {
      if (!isCancellation(error)) this.failure = error as Error;
    }
    this.running = undefined;
    this.onChange();
  }
}
