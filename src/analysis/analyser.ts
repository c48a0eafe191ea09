import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { type LensRespondentHost, LensRespondent } from "../ask/lens/lens-respondent";
import type { DeviceChoice, Precision } from "../engine/devices";
import { withSecondTry } from "../engine/second-try";
import { isDumpLens } from "../lenses/dump-lens";
import type { Lens } from "../lenses/lens";
import type { Probe } from "../probes/probe";
import { IndexCache } from "../readings/index-cache";
import { Reader, type ReadOptions } from "../readings/reader";
import { ReadingCache } from "../readings/reading-cache";
import type { Row } from "../readings/rows";
import { tokenize } from "../readings/tokens";
import { requireCapability } from "../sources/capabilities";
import { DumpSource } from "../sources/dump";
import { LocalSource } from "../sources/local";
import type { ActivationSource, SourcePrecision } from "../sources/source";
import type { ServedModel } from "../sources/vllm/handshake";
import { VllmSource } from "../sources/vllm/source";
import { withSae } from "../sources/with-sae";
import { InputError, isCancellation, TraceError } from "../store/errors";
import type { TaskContext } from "../store/progress";
import { TimeLeft } from "../store/time-left";
import { getDump } from "../traces/dumps/dump";
import { joinTurnText, type Trace, type Traces, type Turn } from "../traces/trace";
import type { SetupOptions } from "./choose-lens";
import { analyseDumped } from "./dump-reading";
import { buildIndexEntry } from "./features/trace-peaks";
import { LocalPredictor } from "./predictions/local-predictor";
import type { Predictor } from "./predictions/predictions";
import { VllmPredictor } from "./predictions/vllm-predictor";
import { loadSetup, type Setup, type SetupHost } from "./setup";
import { measureUsualNorms, ORDINARY_TEXT, tokenizeOrdinaryText } from "./outliers";
import { TraceAnalysis } from "./trace-analysis";

export interface AnalyserOptions extends SetupOptions {
  readonly device?: DeviceChoice;
  /** `exact` by default. */
  readonly precision?: Precision;
  /** Set for readings that are so large and short-lived that caching them would only evict everything else. */
  readonly skipsCache?: boolean;
}

/** The options that a job's other lenses inherit: device and precision, and where their names are looked up. */
export function pickEnvironment({
  device,
  precision,
  vllm,
  vllmKey,
  workspaceFolder,
}: AnalyserOptions): AnalyserOptions {
  return { device, precision, vllm, vllmKey, workspaceFolder };
}

export interface AnalyserHost extends LensRespondentHost, SetupHost {
  /** Gets the precision of each lens that is opened. */
  readonly precisions?: Set<SourcePrecision>;
}

export interface BatchOptions extends TaskContext {
  /** Set where a trace's score is all that is wanted, so that pooled activations are enough. */
  readonly takesPooled?: boolean;
}

export interface AnalyseOptions extends Omit<ReadOptions, "onRows">, Pick<BatchOptions, "takesPooled"> {
  /** Called once the tokens are known, and again whenever more of them have been read. */
  readonly onUpdate?: (analysis: TraceAnalysis) => void;
  /** Set for text that is being typed, which is not worth a place in the cache. */
  readonly isDraft?: boolean;
  /** In place of the analyser's own. */
  readonly probes?: readonly Probe[];
}

export type Outcome<Kind extends Trace> = { readonly trace: Kind } & (
  { readonly analysis: TraceAnalysis } | { readonly error: TraceError }
);

/**
 * While the engine reads one trace, the next are tokenised, and short ones wait to be read together.
 * Long ones are held back, as their readings take memory.
 */
const IN_FLIGHT = { fewest: 2, most: 256, tokens: 12_500 };
const CHARACTERS_PER_TOKEN = 4;

/** A lens with its probes and its source: the way from a trace to its numbers, for editor and command line alike. */
export class Analyser {
  readonly name: string;
  readonly lens: Lens;
  readonly probes: readonly Probe[];
  readonly served?: ServedModel;
  readonly indexCache: IndexCache;
  readonly cache: ReadingCache;
  private readonly reader: Reader;
  private usualNorms?: Promise<readonly number[]>;
  private opening?: Promise<LensRespondent>;
  private openingPredictor?: Promise<LocalPredictor>;
  private vllmPredictor?: VllmPredictor;
  private users = 1;

  private constructor(
    { name, lens, probes, served }: Setup,
    readonly source: ActivationSource,
    private readonly options: AnalyserOptions,
    private readonly host: AnalyserHost,
  ) {
    this.name = name;
    this.lens = lens;
    this.probes = probes;
    this.served = served;
    const key = [lens.fingerprint, source.identity, source.precision].join();
    this.cache = new ReadingCache(key);
    this.indexCache = new IndexCache(key);
    this.reader = new Reader(source);
  }

  /** Downloads what is missing. The engine starts only when a token has to be read. */
  static async open(options: AnalyserOptions, host: AnalyserHost): Promise<Analyser> {
    const { device = "auto", precision } = options;
    if (options.vllm && precision === "fast") requireCapability("vllm", "fast precision");
    const setup = await loadSetup(options, host);
    const { lens, served } = setup;
    const engine = { ...host, device, precision };
    if (isDumpLens(lens)) return new Analyser(setup, new DumpSource(lens, engine), options, host);
    const source = served ? withSae(new VllmSource(served, lens), lens, engine) : await LocalSource.open(lens, engine);
    host.precisions?.add(source.precision);
    return new Analyser(setup, source, options, host);
  }

  async analyse(turns: readonly Turn[], asked: AnalyseOptions): Promise<TraceAnalysis> {
    const { onUpdate, isDraft, probes = this.probes, ...options } = asked;
    const { cache, source, lens, reader } = this;
    if (!asked.takesPooled) requireCapability(source.kind, "each token");
    if (source instanceof DumpSource) {
      const analysis = await analyseDumped(source, turns, probes, asked);
      if (lens.sae) await this.indexCache.add(buildIndexEntry(turns, analysis));
      return analysis;
    }
    if (getDump({ turns }))
      throw new InputError("This trace is in a dump, and the lens was opened for other traces. Open the dump first.");
    const kept = await cache.get(turns);
    options.signal?.throwIfAborted();
    // The model loads in its own process while the tokenizer loads in this one. Should that fail, the reader will meet the error.
    if (!kept && joinTurnText(turns)) source.start().catch(() => undefined);
    const input = kept?.input ?? (await tokenize(turns, lens));
    if (kept) reader.remember(kept);
    const usualNorms = input.tokens.length > 0 ? await this.getUsualNorms(options) : [];
    const joins = reader.windows.joins(input.tokens.length);
    const analysis = new TraceAnalysis(input, joins, lens, probes, turns, usualNorms);
    const onRows = (rows: readonly Row[]) => {
      analysis.extend(rows);
      onUpdate?.(analysis);
    };
    const rows = await reader.read(input, { ...options, onRows });
    if (kept || isDraft || this.options.skipsCache) return analysis;
    await cache.set(turns, { input, rows });
    if (lens.sae) await this.indexCache.add(buildIndexEntry(turns, analysis));
    return analysis;
  }

  /** Of the files that the lens was opened for. */
  get firstTrace(): Pick<Trace, "turns"> | undefined {
    return this.host.firstTraces?.at(0);
  }

  /** Readings that begin together wait for one measurement. Where the one that began it is cancelled, the next measures. */
  private async getUsualNorms(options: ReadOptions): Promise<readonly number[]> {
    const isOwn = !this.usualNorms;
    this.usualNorms ??= this.readUsualNorms(options).catch((error: unknown) => {
      this.usualNorms = undefined;
      throw error;
    });
    return this.usualNorms.catch((error: unknown) => {
      if (isOwn || !isCancellation(error)) throw error;
      return this.getUsualNorms(options);
    });
  }

  /** The typical activation norms, against which attention sinks are detected. Their reading is cached like any other. */
  private async readUsualNorms({ priority, signal }: ReadOptions): Promise<number[]> {
    const kept = await this.cache.get(ORDINARY_TEXT);
    if (kept) return measureUsualNorms(kept.rows);
    const input = await tokenizeOrdinaryText(this.lens);
    const rows = await this.reader.read(input, { priority, signal });
    await this.cache.set(ORDINARY_TEXT, { input, rows });
    return measureUsualNorms(rows);
  }

  /** In order. A trace that cannot be read, or under which the engine dies twice, gives its error, and the rest go on. */
  async *analyseAll<Kind extends Trace>(
    traces: Traces<Kind>,
    { signal, onProgress, takesPooled }: BatchOptions = {},
    selectProbes: (trace: Kind) => readonly Probe[] = () => this.probes,
  ): AsyncGenerator<Outcome<Kind>> {
    const leaving = new AbortController();
    const options = {
      priority: "batch",
      takesPooled,
      signal: signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal,
    } as const;
    setMaxListeners(2 * IN_FLIGHT.most, options.signal);
    // Traces are timed as they end, which is not in order.
    const timeLeft = new TimeLeft(traces.length);
    const begin = (trace: Kind) =>
      withSecondTry(() => this.analyse(trace.turns, { ...options, probes: selectProbes(trace) }))
        .then(
          (analysis) => ({ trace, analysis }),
          (error: unknown) => ({ trace, error }),
        )
        .finally(() => timeLeft.add(true));
    const inFlight: { outcome: ReturnType<typeof begin>; characters: number }[] = [];
    // A dump is read no faster for having more traces in memory.
    const most = isDumpLens(this.lens) ? IN_FLIGHT.fewest : IN_FLIGHT.most;
    const hasRoom = () =>
      inFlight.length < IN_FLIGHT.fewest ||
      (inFlight.length < most &&
        inFlight.reduce((sum, { characters }) => sum + characters, 0) <
          CHARACTERS_PER_TOKEN * (this.reader.tokensWanted ?? IN_FLIGHT.tokens));
    const title = `Reading ${traces.length} trace${traces.length === 1 ? "" : "s"}`;
    try {
      for (let done = 0; done < traces.length; done++) {
        // The first goes alone, so that its result waits for nothing.
        while ((done > 0 || inFlight.length === 0) && hasRoom()) {
          const trace = traces.at(done + inFlight.length);
          if (!trace) break;
          inFlight.push({ outcome: begin(trace), characters: joinTurnText(trace.turns).length });
          // A hover may be waiting, and many traces in a row would keep it waiting.
          await setImmediate();
        }
        onProgress?.({ title, precision: this.source.precision, ...timeLeft.progress(), done });
        const outcome = await inFlight.splice(0, 1)[0].outcome;
        const yielded = performance.now();
        if ("analysis" in outcome) yield outcome;
        else if (outcome.error instanceof TraceError) yield { trace: outcome.trace, error: outcome.error };
        else throw outcome.error;
        timeLeft.addConsumed(performance.now() - yielded);
      }
    } finally {
      leaving.abort();
      await this.indexCache.flush();
    }
  }

  /** The lens's whole model. It is opened on first need, and disposed of with the analyser. */
  respondent(host = this.host): Promise<LensRespondent> {
    requireCapability(this.source.kind, "new text");
    const { device = "auto" } = this.options;
    return (this.opening ??= LensRespondent.open(this, device, { engines: this.host.engines, ...host }).catch(
      (error: unknown) => {
        this.opening = undefined;
        throw error;
      },
    ));
  }

  /** What the whole model expects of each token. Like the next, it is opened on first need and disposed of with the analyser. */
  async predictor(host = this.host): Promise<Predictor> {
    requireCapability(this.source.kind, "predictions");
    return this.served ? (this.vllmPredictor ??= new VllmPredictor(this.served, this.lens)) : this.localPredictor(host);
  }

  /** For a lens that the local engine reads. It runs no SAE, as a reading has the features already. */
  localPredictor(host = this.host): Promise<LocalPredictor> {
    const options = { engines: this.host.engines, ...host, ...this.engineSettings };
    return (this.openingPredictor ??= LocalPredictor.open({ ...this.lens, sae: undefined }, options).catch(
      (error: unknown) => {
        this.openingPredictor = undefined;
        throw error;
      },
    ));
  }

  /** Where the local engine runs this lens, and at the precision that it got. */
  get engineSettings(): { readonly device: DeviceChoice; readonly precision: Precision } {
    return { device: this.options.device ?? "auto", precision: this.source.precision === "fast" ? "fast" : "exact" };
  }

  /** Adds a reference. Each holder has to dispose of it. */
  retain(): this {
    this.users++;
    return this;
  }

  dispose(): void {
    if (--this.users > 0) return;
    this.source.dispose();
    this.vllmPredictor?.dispose();
    for (const opening of [this.opening, this.openingPredictor])
      opening?.then((opened) => opened.dispose()).catch(() => undefined);
  }
}
