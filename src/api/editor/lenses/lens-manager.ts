import { isDeepStrictEqual } from "node:util";
import { Analyser, type AnalyserHost, type AnalyserOptions, pickEnvironment } from "../../../analysis/analyser";
import { type ColourScales, findColourScales, readPassage } from "../../../analysis/colour-scales";
import { loadSetup } from "../../../analysis/setup";
import type { TraceFile } from "../../../analysis/trace-file";
import type { EngineState } from "../../../engine/device-selector";
import { BUNDLED } from "../../../lenses/bundled";
import { findWorkspace } from "../../../lenses/workspace";
import { LensChanged, type LensStatus } from "../../../protocol/lsp";
import type { Session } from "../../../session/session";
import { cancellation, InputError, isCancellation } from "../../../store/errors";
import type { DownloadHost } from "../../../store/hub/repository";
import type { TaskContext } from "../../../store/progress";
import { getDump, haveSameSource } from "../../../traces/dumps/dump";
import type { Trace } from "../../../traces/trace";
import type { Client } from "../client";
import { describeDump, describeEngine } from "./status";
import { summariseLens } from "./summaries";

const ENGINE_OPTIONS = ["lens", "device", "precision", "vllm"] as const;

/** The user declined or cancelled the lens's download. */
export class DownloadRefused extends InputError {}

export interface OpenLens {
  readonly analyser: Analyser;
  readonly scales: ColourScales;
}

/** Holds the one lens that is in use. Nothing is loaded until a trace needs it. */
export class LensManager {
  /**
   * While it is set, a download is declined without asking: a review needs no model, and a question would get in its
   * way.
   */
  isQuiet = false;
  onChange?: () => void;
  /** The lens in use reads from where this trace is: a dump, or not. */
  private followed: Pick<Trace, "turns"> = { turns: [] };
  private followedFile?: TraceFile;
  private life = new AbortController();
  private choice = new AbortController();
  private precision = new AbortController();
  private opening?: Promise<OpenLens>;
  /** The last lens whose model was loaded. It outlasts a change of probes, so that the next can take over its engine. */
  private warm?: Analyser;
  private isRefused = false;
  private status: LensStatus = {};
  /** What `tracescope.json` said of the lens when it was opened. */
  private definition?: string;

  constructor(
    private readonly client: Client,
    private readonly session: Session,
    private readonly prepare: (analyser: Analyser, signal: AbortSignal) => Promise<void>,
  ) {
    session.lendDefaultLens = (traces) => (traces.every((trace) => this.reads(trace)) ? this.lend() : undefined);
  }

  /** They are the session's defaults, so an operation that names no lens reads through this one. */
  get options(): AnalyserOptions {
    return this.session.defaults;
  }

  set options(options: AnalyserOptions) {
    this.session.defaults = options;
  }

  /** What `tracescope.json` lists its added probes under. A dump may have brought a lens of its own. */
  get name(): string {
    return (this.readsDump ? this.status.lens?.name : undefined) ?? this.options.lens ?? BUNDLED;
  }

  /** Ends when the lens is changed. */
  get signal(): AbortSignal {
    return this.life.signal;
  }

  /** Whether it is open, or being opened. */
  get isInUse(): boolean {
    return this.opening !== undefined;
  }

  /** Whether it would open with no question to the user. */
  isDownloaded(): Promise<boolean> {
    return loadSetup(this.options, {
      ...this.buildHost({}),
      onNotice: undefined,
      provideToken: undefined,
      approve: () => Promise.reject(cancellation()),
    }).then(
      () => true,
      () => false,
    );
  }

  /** Ends when another lens is chosen, and outlasts a change of its probes or settings. */
  get choiceSignal(): AbortSignal {
    return this.choice.signal;
  }

  /** Ends when the precision is switched. */
  get precisionSignal(): AbortSignal {
    return this.precision.signal;
  }

  /** After a failure the next call tries again. After a refusal it does not, or each trace would bring the question back. */
  open(): Promise<OpenLens> {
    const { signal } = this;
    return (this.opening ??= this.load(signal).catch((error: unknown) => {
      signal.throwIfAborted();
      this.isRefused = error instanceof DownloadRefused;
      if (!this.isRefused) this.opening = undefined;
      this.announce({});
      throw error;
    }));
  }

  /** Most edits of `tracescope.json` are about trace files, and need not interrupt a reading. */
  async isOutdated(): Promise<boolean> {
    return this.definition !== (await readDefinition(this.options));
  }

  /** Another lens, on the same device and in the same workspace. */
  buildLensOptions(lens: string): AnalyserOptions {
    return { ...pickEnvironment(this.options), lens };
  }

  forgetRefusal(): void {
    if (this.isRefused) this.opening = undefined;
    this.isRefused = false;
    this.isQuiet = false;
  }

  change(options: AnalyserOptions): void {
    const { precision } = this.options;
    const needsOtherEngine = ENGINE_OPTIONS.some((key) => options[key] !== this.options[key]);
    if (needsOtherEngine || this.readsDump) this.keepWarm(undefined);
    this.life.abort();
    this.life = new AbortController();
    if (options.lens !== this.options.lens) {
      this.choice.abort();
      this.choice = new AbortController();
    }
    this.options = options;
    this.opening = undefined;
    this.isRefused = false;
    this.announce({});
    this.onChange?.();
    if (options.precision === precision) return;
    this.precision.abort();
    this.precision = new AbortController();
  }

  get readsDump(): boolean {
    return getDump(this.followed) !== null;
  }

  reads(trace: Pick<Trace, "turns">): boolean {
    return haveSameSource(this.followed, trace);
  }

  /** Takes the source of a trace that the user has turned to. */
  follow(trace: Pick<Trace, "turns">): void {
    const isSame = this.reads(trace);
    this.followed = getDump(trace) ? trace : { turns: [] };
    if (!isSame) this.change(this.options);
  }

  /** Only when the list turns to another file, as the user may have turned to another trace since. */
  followList(file: TraceFile): void {
    if (this.followedFile === file || file.index.length === 0) return;
    this.followedFile = file;
    this.follow(file.firstTrace);
  }

  dispose(): void {
    this.keepWarm(undefined);
    this.life.abort();
  }

  /** Puts the questions of a download to the user. */
  buildHost(task: TaskContext): AnalyserHost {
    return {
      ...task,
      engines: this.session.engines,
      firstTraces: [this.followed],
      onNotice: (message) => this.client.showMessage("warning", message),
      provideToken: (refusal) => this.client.provideToken(refusal),
      approve: async (download) => {
        if (this.isQuiet || !(await this.client.approvesDownload(download)))
          throw new DownloadRefused(`${download.name} is not downloaded.`);
      },
    };
  }

  /** Runs work that may download, with the question before it and a progress bar. */
  async downloading<Result>(work: (host: DownloadHost) => Promise<Result>): Promise<Result> {
    const { signal } = this;
    try {
      return await this.client.withProgress(signal, (task) => work(this.buildHost(task)));
    } catch (error) {
      signal.throwIfAborted();
      throw isCancellation(error)
        ? new DownloadRefused("The download was cancelled. It will resume where it stopped.")
        : error;
    }
  }

  /** A probe may be added while the lens opens. It is then reopened. */
  private async lend(): Promise<Analyser> {
    const { signal } = this;
    const opened = await this.open().catch((error: unknown) => {
      if (this.signal === signal) throw error;
    });
    return opened && this.signal === signal ? opened.analyser.retain() : this.lend();
  }

  private async load(signal: AbortSignal): Promise<OpenLens> {
    this.announce({ activity: "Getting the model" });
    this.definition = await readDefinition(this.options);
    const onEngineState = (state: EngineState) => {
      // A dump's engine runs only the SAE.
      if (this.readsDump) return;
      if (!signal.aborted)
        this.announce({ lens: this.status.lens, precision: this.status.precision, ...describeEngine(state) });
      // With the passage in the cache, a probe that is added later needs no model to colour a cached trace.
      if (state.phase !== "ready" || signal.aborted) return;
      readPassage(analyser, { priority: "batch", signal }).catch(() => undefined);
      this.keepWarm(analyser);
    };
    const analyser = await this.downloading((host) => Analyser.open(this.options, { ...host, onEngineState }));
    signal.throwIfAborted();
    const release = () => {
      signal.removeEventListener("abort", release);
      analyser.dispose();
    };
    signal.addEventListener("abort", release);
    this.announce({ lens: summariseLens(analyser), precision: analyser.source.precision, ...describeDump(analyser) });
    if (this.warm && !differInProbesAlone(this.warm, analyser)) this.keepWarm(undefined);
    try {
      if (this.warm) await analyser.source.start();
      await this.prepare(analyser, signal);
      return { analyser, scales: await findColourScales(analyser, signal) };
    } catch (error) {
      if (!signal.aborted) release();
      throw error;
    }
  }

  private keepWarm(analyser: Analyser | undefined): void {
    analyser?.retain();
    this.warm?.dispose();
    this.warm = analyser;
  }

  private announce(status: LensStatus): void {
    this.client.notify(LensChanged, (this.status = status));
  }
}

/** A lens that is opened again for any other reason, such as a new driver, chooses its device anew. */
function differInProbesAlone(before: Analyser, after: Analyser): boolean {
  return before.lens.fingerprint === after.lens.fingerprint && !isDeepStrictEqual(before.probes, after.probes);
}

async function readDefinition({ lens = BUNDLED, workspaceFolder }: AnalyserOptions): Promise<string | undefined> {
  if (workspaceFolder === undefined) return undefined;
  return findWorkspace(workspaceFolder).then(
    (workspace) => JSON.stringify([workspace?.lenses.get(lens), workspace?.probes.get(lens)]),
    // Opening the lens reports it.
    () => "unreadable",
  );
}
