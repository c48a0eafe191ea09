import { EventEmitter, once } from "node:events";
import path from "node:path";
import { URI } from "vscode-uri";
import { resolveTraceSource, TraceFile } from "../../../analysis/trace-file";
import { FileChanged } from "../../../protocol/files";
import type { Session } from "../../../session/session";
import { cancellation, InputError, isCancellation, getErrorMessage } from "../../../store/errors";
import type { Trace } from "../../../traces/trace";
import type { Client } from "../client";
import { throttled } from "../throttle";
import type { LensManager } from "../lenses/lens-manager";
import { Listing } from "../list/listing";
import { ProblemsView } from "./problems";
import type { Scores } from "../list/scores";

export interface FileSurroundings {
  readonly client: Client;
  readonly scores: Scores;
  readonly onListChange: () => void;
  readonly session: Session;
  readonly lens: Pick<LensManager, "buildHost">;
}

/** The file is polled, as a file watcher would miss a job that writes from another machine. */
const POLL_MS = 700;

/** A file or folder of traces for as long as the editor has a use for it, through all of its changes on disk. */
export class OpenFile {
  state: "opening" | "stopped" | "whole" = "whole";
  /** Whether it is known to be a trace file. Only then are its problems shown, and its changes followed. */
  isListed = false;
  private opened?: { readonly file: TraceFile; readonly listing: Listing; readonly life: AbortController };
  private failure?: Error;
  private checking?: Promise<void>;
  private poller?: NodeJS.Timeout;
  private readonly problems: ProblemsView;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly announce = throttled(
    () => this.tellClient(),
    // A long list is slow to draw.
    () => ((this.opened?.file.index.length ?? 0) > 2000 ? 1500 : 300),
  );

  constructor(
    readonly path: string,
    private readonly surroundings: FileSurroundings,
  ) {
    this.problems = new ProblemsView(surroundings.client);
  }

  /** What has been found so far. Throws what went wrong with the opening. */
  async current(): Promise<{ file: TraceFile; listing: Listing }> {
    await this.checking;
    if (this.failure) throw this.failure;
    if (!this.opened) throw cancellation();
    return this.opened;
  }

  /** The file with all of the traces that it has now. */
  async whole(): Promise<TraceFile> {
    // An opening that is in progress knows nothing of what was written since it began. A failure that lasts comes again.
    if (this.checking || this.state === "opening") await this.opening().catch(() => undefined);
    return this.opening();
  }

  /** Gives a trace as soon as it is found, which in a big file is long before the rest. */
  async trace(id: string): Promise<Trace | undefined> {
    const traceIn = ({ index }: TraceFile) => {
      const number = index.getNumber(id);
      return number === undefined ? undefined : index.trace(number);
    };
    // The opening may be of an earlier state of the file, so only the present one can say no.
    const early = await this.opening(({ index }) => index.getNumber(id) !== undefined)
      .then(traceIn)
      .catch(() => undefined);
    return early ?? traceIn(await this.whole());
  }

  /** The file even where its traces could not be identified, to ask about its fields. */
  async unchecked(): Promise<TraceFile> {
    await this.refresh();
    return this.opened?.file ?? (await this.current()).file;
  }

  /** Catches up with the disk, as far as the first traces. */
  refresh(): Promise<void> {
    return (this.checking ??= this.check().finally(() => (this.checking = undefined)));
  }

  async reopen(): Promise<void> {
    await this.checking;
    this.close();
    return this.refresh();
  }

  list(): void {
    if (this.isListed) return;
    this.isListed = true;
    this.showProblems();
    this.poll(POLL_MS);
  }

  dispose(): void {
    this.isListed = false;
    clearTimeout(this.poller);
    this.close();
    this.problems.show([]);
  }

  private async opening(isEnough: (file: TraceFile) => boolean = () => false): Promise<TraceFile> {
    for (await this.refresh(); ; await once(this.events, "change")) {
      const { file } = await this.current();
      if (this.state === "whole" || isEnough(file)) return file;
      if (this.state === "stopped")
        throw new InputError(`Opening ${path.basename(this.path)} was cancelled. Open it again.`);
    }
  }

  private poll(afterMs: number): void {
    this.poller = setTimeout(() => {
      const began = performance.now();
      // A folder of many files is slow to ask about, and is asked less often.
      void this.refresh().then(
        () => this.isListed && this.poll(Math.max(POLL_MS, Math.min(10 * (performance.now() - began), 5000))),
      );
    }, afterMs).unref();
  }

  private async check(): Promise<void> {
    if (this.state === "opening") return;
    try {
      const source = await resolveTraceSource(this.path, this.surroundings.session.workspaceFolder);
      const change = this.opened?.file.compareWith(source) ?? "changed";
      if (change === "same" || (this.state === "stopped" && this.opened)) return;
      if (change === "changed" || !this.opened) {
        const file = new TraceFile(source);
        this.close();
        const listing = new Listing(file, this.surroundings.scores, this.surroundings.onListChange);
        this.opened = { file, listing, life: new AbortController() };
      }
      const firstChange = once(this.events, "change");
      void this.scan(this.opened);
      await firstChange;
    } catch (error) {
      const isNews = getErrorMessage(error) !== this.failure?.message;
      this.close();
      this.failure = error as Error;
      if (isNews) this.announce();
    }
  }

  private async scan({ file, listing, life }: NonNullable<OpenFile["opened"]>): Promise<void> {
    const onGrow = () => {
      this.events.emit("change");
      this.announce();
    };
    const isFirst = file.index.length === 0;
    [this.state, this.failure] = ["opening", undefined];
    const error = await this.surroundings.client
      .withProgress(life.signal, (task) => file.scan(this.surroundings.lens.buildHost(task), { onGrow }))
      .catch((reason: unknown) => reason as Error);
    if (life.signal.aborted) return;
    if (error && !isCancellation(error)) this.failure = error;
    this.state = isCancellation(error) ? "stopped" : "whole";
    if (isFirst) listing.sortAgain();
    if (!error && this.isListed) this.surroundings.session.files.keep(file);
    onGrow();
  }

  private close(): void {
    const { opened } = this;
    [this.opened, this.state] = [undefined, "whole"];
    opened?.life.abort();
    opened?.listing.dispose();
    opened?.file.close();
    this.events.emit("change");
  }

  private tellClient(): void {
    if (!this.isListed) return;
    this.showProblems();
    this.surroundings.client.notify(FileChanged, { uri: URI.file(this.path).toString() });
  }

  private showProblems(): void {
    this.problems.show(this.failure ? [] : (this.opened?.file.index.problems ?? []));
  }
}
