import type { Placement } from "../engine/device-selector";
import type { Engine } from "../engine/engine";
import type { Priority } from "../engine/messages";
import { cancellation } from "../store/errors";
import { tokenPosition } from "../store/units";
import { batchBudget, chunkBudget, evenChunk, similarInLength, type Urgency } from "./chunks";
import type { Reading } from "./reading-cache";
import { RecentReadings } from "./recent";
import { detachRows, type Row } from "./rows";
import type { TokenizedTrace } from "./tokens";
import { Windows } from "./windows";

export interface ReadOptions {
  /** What is on screen goes before batch work. */
  readonly priority: Priority;
  readonly signal?: AbortSignal;
  /** Called with all rows so far, each time that there are more. */
  readonly onRows?: (rows: readonly Row[]) => void;
  /** Overrides the size of the chunks, which changes no number. */
  readonly chunkTokens?: number;
}

interface Task extends ReadOptions {
  readonly ids: Int32Array;
  readonly leadingSpecials: number;
  rows: Row[];
  chunksRun: number;
  /** Set once a batch that it was in has failed. */
  isAlone?: boolean;
  readonly finish: (error?: Error) => void;
}

/** Two are in the engine. The next is picked from the rest, which are many enough to have some of like length. */
const BATCHES_WAITING = 8;

/** Turns tokens into rows: decides whose chunk runs next, and reads no token twice if it can help it. */
export class Reader {
  readonly windows: Windows;
  private readonly recent = new RecentReadings();
  private tasks: Task[] = [];
  /** The tasks of each run that the engine has been asked for. */
  private readonly runs = new Set<readonly Task[]>();
  private isStarting = false;
  private placement?: Placement;
  private hasScreen = false;

  constructor(
    private readonly engine: Pick<Engine, "start" | "advance" | "readTogether" | "interrupt">,
    context: number,
  ) {
    this.windows = new Windows(context);
  }

  read({ tokens, leadingSpecials }: TokenizedTrace, options: ReadOptions): Promise<readonly Row[]> {
    return new Promise((resolve, reject) => {
      options.signal?.throwIfAborted();
      const cancel = () => {
        finish(cancellation());
        if (this.isInEngine(task)) this.engine.interrupt();
      };
      const finish = (error?: Error) => {
        options.signal?.removeEventListener("abort", cancel);
        this.tasks = this.tasks.filter((other) => other !== task);
        this.recent.add(task.ids, task.rows);
        if (error) reject(error);
        else resolve(task.rows);
      };
      const ids = Int32Array.from(tokens, ({ id }) => id);
      const task: Task = {
        ...options,
        ids,
        leadingSpecials,
        rows: this.recent.findLongestPrefix(ids),
        chunksRun: 0,
        finish,
      };
      options.signal?.addEventListener("abort", cancel);
      this.hasScreen ||= task.priority === "screen";
      if (task.priority === "screen") this.tasks.unshift(task);
      else this.tasks.push(task);
      this.report(task);
      void this.work();
    });
  }

  /** Makes a reading from elsewhere available to those that start as it does. */
  remember({ input, rows }: Reading): void {
    this.recent.add(
      Int32Array.from(input.tokens, ({ id }) => id),
      rows,
    );
  }

  /** How many tokens are best kept waiting, so that the engine has full batches. */
  get tokensWanted(): number {
    return this.placement ? BATCHES_WAITING * batchBudget(this.placement, "usual") : 0;
  }

  private async work(): Promise<void> {
    if (this.isStarting || !this.findNext()) return;
    this.isStarting = true;
    try {
      this.placement = await this.engine.start();
      for (let task = this.findNext(); task; task = this.findNext()) this.begin(task, this.placement);
    } catch (error) {
      this.findNext()?.finish(error as Error);
    }
    this.isStarting = false;
    void this.work();
  }

  /** A GPU is given a second run ahead, so that it does not wait while the host takes in a result. */
  private findNext(): Task | undefined {
    const next = this.tasks.find((task) => !this.isInEngine(task));
    if (!next || this.runs.size === 0) return next;
    if (this.runs.size > 1 || !this.placement || this.placement.device === "cpu") return undefined;
    // Two traces that are read in chunks would take each other's KV cache, and batch work would hold up the screen's.
    const isWhole = next.priority === "batch" && next.ids.length <= chunkBudget(this.placement, this.getUrgency(next));
    const isFull =
      this.tasks.reduce((sum, task) => sum + (this.isInEngine(task) ? 0 : task.ids.length), 0) >=
      batchBudget(this.placement, "usual");
    return isWhole && isFull && this.tasks[0].priority === "batch" && this.isFresh(next) ? next : undefined;
  }

  private isInEngine(task: Task): boolean {
    return [...this.runs].some((run) => run.includes(task));
  }

  private begin(task: Task, placement: Placement): void {
    // While it waited, another trace with the same start may have been read.
    const shared = task.chunksRun === 0 ? this.recent.findLongestPrefix(task.ids) : [];
    if (shared.length > task.rows.length) {
      task.rows = shared;
      return this.report(task);
    }
    const urgency = this.getUrgency(task);
    const waiting = this.tasks.filter((other) => this.isFresh(other) && !this.isInEngine(other));
    const run =
      waiting.at(0) === task ? similarInLength(waiting, task.chunkTokens ?? batchBudget(placement, urgency)) : [task];
    // Ahead of another run, even one trace leaves the KV cache alone.
    const isBatch = run.length > 1 || this.runs.size > 0;
    this.runs.add(run);
    void (isBatch ? this.readTogether(run) : this.advance(task, chunkBudget(placement, urgency)))
      .catch((error: unknown) => task.finish(error as Error))
      .finally(() => {
        this.runs.delete(run);
        void this.work();
      });
  }

  private getUrgency({ priority, chunksRun }: Task): Urgency {
    if (priority === "screen") return chunksRun === 0 ? "first" : "usual";
    return this.hasScreen ? "background" : "usual";
  }

  private async advance(task: Task, budget: number): Promise<void> {
    const position = tokenPosition(task.rows.length);
    const window = this.windows.around(position, task.ids, task.leadingSpecials);
    const from = position - window.start;
    const maxTokens = task.chunkTokens ?? evenChunk(window.ids.length - from, budget);
    task.chunksRun++;
    const chunk = await this.engine.advance({ priority: task.priority, ids: window.ids, from, maxTokens });
    this.receive(task, detachRows(chunk, from - chunk.start));
  }

  /** A batch is read from its first token, so a trace whose start is largely known is better read alone. */
  private isFresh({ ids, rows, priority, isAlone }: Task): boolean {
    return priority === "batch" && !isAlone && ids.length <= this.windows.context && 3 * rows.length < ids.length;
  }

  private async readTogether(group: readonly Task[]): Promise<void> {
    const chunk = await this.engine.readTogether(group.map(({ ids }) => ids));
    if (!chunk) return group.forEach((task) => (task.isAlone = true));
    const stride = chunk.tokens / group.length;
    group.forEach((task, index) =>
      this.receive(task, detachRows(chunk, index * stride + task.rows.length, index * stride + task.ids.length)),
    );
  }

  private receive(task: Task, fresh: readonly Row[]): void {
    task.rows.push(...fresh);
    if (fresh.length > 0 && this.tasks.includes(task)) this.report(task);
  }

  private report(task: Task): void {
    task.onRows?.(task.rows);
    if (task.rows.length === task.ids.length) task.finish();
  }
}
