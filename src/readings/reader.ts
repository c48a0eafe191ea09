import type { Priority } from "../engine/messages";
import type { ActivationSource, Pace, Urgency } from "../sources/source";
import { cancellation } from "../store/errors";
import { tokenPosition } from "../store/units";
import { evenChunk, similarInLength } from "./chunks";
import type { Reading } from "./reading-cache";
import { RecentReadings } from "./recent";
import { detachRows, type Row } from "./rows";
import type { TokenizedTrace } from "./tokens";
import { Windows } from "./windows";
import { WorkerAffinity } from "./workers";

/** Workers take a moment to load, which a short job would not win back. */
const TOKENS_WORTH_WORKERS = 8000;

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
  /** The one that read its last chunk. */
  worker?: number;
  /** Set once a batch that it was in has failed. */
  isAlone?: boolean;
  readonly finish: (error?: Error) => void;
}

/** What the source is asked for next. */
interface Next {
  readonly task: Task;
  readonly worker?: number;
}

/** Turns tokens into rows: decides whose chunk runs next, and reads no token twice if it can help it. */
export class Reader {
  readonly windows: Windows;
  private readonly recent = new RecentReadings();
  private tasks: Task[] = [];
  /** The tasks of each run that the source has been asked for, and its worker. */
  private readonly runs = new Map<readonly Task[], number | undefined>();
  private readonly affinity = new WorkerAffinity();
  private tokensRead = 0;
  private isStarting = false;
  private pace?: Pace;
  private hasScreen = false;

  constructor(private readonly source: ActivationSource) {
    this.windows = new Windows(source.context);
  }

  read({ tokens, leadingSpecials }: TokenizedTrace, options: ReadOptions): Promise<readonly Row[]> {
    return new Promise((resolve, reject) => {
      options.signal?.throwIfAborted();
      const cancel = () => finish(cancellation());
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
        rows: this.findPrefix(ids, options.priority),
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

  /** Makes a reading from elsewhere available to traces that share a prefix with it. */
  remember({ input, rows }: Reading): void {
    this.recent.add(
      Int32Array.from(input.tokens, ({ id }) => id),
      rows,
    );
  }

  /** How many tokens are best kept waiting, so that the source is never idle. Undefined until it has started. */
  get tokensWanted(): number | undefined {
    return this.pace?.tokensWanted;
  }

  private async work(): Promise<void> {
    if (this.isStarting || !this.findNext()) return;
    this.isStarting = true;
    try {
      this.pace = await this.source.start();
      for (let next = this.findNext(); next; next = this.findNext()) this.begin(next, this.pace);
    } catch (error) {
      this.findNext()?.task.finish(error as Error);
    }
    this.isStarting = false;
    void this.work();
  }

  private findNext(): Next | undefined {
    const task = this.tasks.find((other) => !this.isBeingRead(other));
    if (!task) return undefined;
    const busy = new Set(this.runs.values());
    // The screen does not wait for workers, which may be loading.
    const isFree = task.priority === "screen" ? !busy.has(undefined) : busy.size === 0;
    if (!this.suitsWorkers(task)) return isFree || this.mayRunAhead(task) ? { task } : undefined;
    const waiting = this.tasks.filter((other) => !this.isBeingRead(other));
    return busy.has(undefined) ? undefined : this.affinity.choose(waiting, this.pace?.workers ?? 1, busy);
  }

  /** A trace stays where its KV cache is, unless it is the last one and has most of its tokens before it. */
  private suitsWorkers({ worker, chunksRun, rows, ids }: Task): boolean {
    const { pace, tasks, tokensRead } = this;
    if ((pace?.workers ?? 1) === 1 || tasks[0].priority === "screen") return false;
    if (chunksRun > 0) return worker !== undefined && (tasks.length > 1 || 2 * rows.length > ids.length);
    const tokens = tasks.reduce((sum, task) => sum + task.ids.length - task.rows.length, tokensRead);
    return tasks.length > 1 && tokens >= TOKENS_WORTH_WORKERS;
  }

  /** Whether its run may be asked for while others are in progress. */
  private mayRunAhead(next: Task): boolean {
    const { pace } = this;
    if (!pace) return false;
    // Reads that share no KV cache wait for nothing but a free place, and the screen has one more of those.
    if (!this.source.readTogether) return this.runs.size < pace.reads + Number(next.priority === "screen");
    if (this.runs.size >= pace.reads) return false;
    // Two traces that are read in chunks would take each other's KV cache, and batch work would hold up the screen's.
    const isWhole = next.priority === "batch" && next.ids.length <= pace.chunkTokens(this.getUrgency(next));
    const isFull =
      this.tasks.reduce((sum, task) => sum + (this.isBeingRead(task) ? 0 : task.ids.length), 0) >=
      pace.batchTokens("usual");
    return isWhole && isFull && this.tasks[0].priority === "batch" && this.isFresh(next);
  }

  /** A source without a KV cache gives whole windows, so less than one saves nothing but a wait at the screen. */
  private findPrefix(ids: Int32Array, priority: Priority): Row[] {
    const rows = this.recent.findLongestPrefix(ids);
    const isWindow = rows.length >= Math.min(ids.length, this.windows.context);
    return this.source.readTogether || priority === "screen" || isWindow ? rows : [];
  }

  private isBeingRead(task: Task): boolean {
    return [...this.runs.keys()].some((run) => run.includes(task));
  }

  private begin({ task, worker }: Next, pace: Pace): void {
    // While it waited, another trace with the same prefix may have been read.
    const shared = task.chunksRun === 0 ? this.findPrefix(task.ids, task.priority) : [];
    if (shared.length > task.rows.length) {
      task.rows = shared;
      return this.report(task);
    }
    const urgency = this.getUrgency(task);
    const waiting = this.tasks.filter((other) => this.isFresh(other) && !this.isBeingRead(other));
    const run =
      waiting.at(0) === task ? similarInLength(waiting, task.chunkTokens ?? pace.batchTokens(urgency)) : [task];
    // Ahead of another run, even one trace leaves the KV cache alone.
    const isBatch = this.isFresh(task) && (run.length > 1 || (this.runs.size > 0 && worker === undefined));
    this.runs.set(run, (task.worker = worker));
    if (worker !== undefined && !isBatch) this.affinity.assign(worker, task.ids);
    void (isBatch ? this.readTogether(run) : this.advance(task, pace.chunkTokens(urgency)))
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
    const { priority, signal, worker } = task;
    task.chunksRun++;
    const chunk = await this.source.read({ priority, ids: window.ids, from, maxTokens, signal, worker });
    this.receive(task, detachRows(chunk, from - chunk.start));
  }

  /** A batch is read from its first token, so a trace whose prefix is largely cached is better read alone. */
  private isFresh({ ids, rows, priority, isAlone }: Task): boolean {
    if (!this.source.readTogether) return false;
    return priority === "batch" && !isAlone && ids.length <= this.windows.context && 3 * rows.length < ids.length;
  }

  private async readTogether(group: readonly Task[]): Promise<void> {
    const chunk = await this.source.readTogether?.(
      group.map(({ ids }) => ids),
      group[0],
    );
    if (!chunk) return group.forEach((task) => (task.isAlone = true));
    const stride = chunk.tokens / group.length;
    group.forEach((task, index) =>
      this.receive(task, detachRows(chunk, index * stride + task.rows.length, index * stride + task.ids.length)),
    );
  }

  private receive(task: Task, fresh: readonly Row[]): void {
    task.rows.push(...fresh);
    this.tokensRead += fresh.length;
    if (fresh.length > 0 && this.tasks.includes(task)) this.report(task);
  }

  private report(task: Task): void {
    task.onRows?.(task.rows);
    if (task.rows.length === task.ids.length) task.finish();
  }
}
