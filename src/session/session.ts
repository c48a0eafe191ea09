import { isDeepStrictEqual } from "node:util";
import { Analyser, type AnalyserOptions, pickEnvironment } from "../analysis/analyser";
import { type RespondentSource, withLensRespondent, withRespondent } from "../analysis/ask/open-respondent";
import { countBrokenRows } from "../analysis/broken-rows";
import { openNeuronpedia, readDescriptions } from "../analysis/descriptions/sources";
import { splitHooks } from "../analysis/choose-lens";
import { assumeFromOptions } from "../analysis/dump-setup";
import { MeaningSearch } from "../analysis/search/by-meaning";
import { resolveTraceSource, TraceFile } from "../analysis/trace-file";
import { describeAuroc } from "../analysis/wording";
import type { LensRespondent } from "../ask/lens/lens-respondent";
import type { Respondent } from "../ask/respondent";
import { EnginePool } from "../engine/pool";
import type { TraceSet } from "../probes/dataset";
import { noteSource } from "../sources/source";
import { cancellation, InputError } from "../store/errors";
import { isFolder } from "../store/files";
import { nameAmong } from "../store/paths";
import { isDumpFile } from "../traces/dumps/dump";
import { type Mapping, mappingSchema } from "../traces/mapping";
import type { Trace } from "../traces/trace";
import { BlindGuard } from "./blind-guard";
import type { Host } from "./host";
import type { LensInput, TraceInput, VersusInput } from "./inputs";
import { loadTraces, reportUnreadRows, type SelectedTraces, selectTraces } from "./select-traces";
import { createTask, type Task, type TaskOptions } from "./task";
import { TraceFilePool } from "./trace-file-pool";

/** A file's traces, held in memory. */
export type OpenSet = TraceSet & { readonly path: string; readonly brokenRows: number };

/** The last lens stays loaded for so long, as one operation often follows another. */
const WARM_MS = 30_000;

/** What a front end has open: trace files, lenses and their engines. Every operation runs as one of its tasks. */
export class Session {
  readonly files = new TraceFilePool();
  readonly engines = new EnginePool();
  readonly blindGuard = new BlindGuard();
  readonly meaningSearch = new MeaningSearch();
  /**
   * Set by a front end that keeps the lens of `defaults` open, with its descriptions. An operation on that lens then loads nothing a second
   * time, and its reading gives way to what is on screen. The caller disposes of what it is lent.
   */
  lendDefaultLens?: (firstTraces: readonly Pick<Trace, "turns">[]) => Promise<Analyser> | undefined;
  private readonly life = new AbortController();
  private warm?: { readonly analyser: Analyser; readonly timer: NodeJS.Timeout };

  constructor(
    private readonly host: Host,
    /** The lens of an input that names none, the device, and where `tracescope.json` is looked for. */
    public defaults: AnalyserOptions,
  ) {}

  get workspaceFolder(): string | undefined {
    return this.defaults.workspaceFolder;
  }

  /** For an operation that keeps something in the workspace. */
  requireWorkspaceFolder(): string {
    if (this.workspaceFolder === undefined) throw new InputError("Open a folder first, and trust it.");
    return this.workspaceFolder;
  }

  /** Nothing starts during a blind review, and a review that begins meanwhile hides the result. */
  async runTask<Result>(options: TaskOptions, work: (task: Task) => Promise<Result>): Promise<Result> {
    const signal = AbortSignal.any([this.life.signal, ...(options.signal ? [options.signal] : [])]);
    signal.throwIfAborted();
    this.blindGuard.check();
    const releases: (() => void)[] = [];
    try {
      const result = await work(
        createTask({ ...this.host, ...options, signal, engines: this.engines }, (release) => releases.push(release)),
      );
      this.blindGuard.check();
      return result;
    } finally {
      for (const release of releases.reverse()) release();
    }
  }

  /** They stay readable until the task ends. Rows that cannot be read are reported to it. */
  async openTraces(path: string, input: TraceInput, task: Task): Promise<SelectedTraces> {
    const given = pickMapping(input);
    return this.select(path, input, { given, required: given }, task);
  }

  async openSets(
    files: readonly string[],
    input: TraceInput & LensInput & { setNames?: readonly string[]; background?: readonly string[] },
    task: Task,
  ): Promise<OpenSet[]> {
    const given = pickMapping(input);
    // One class may have a file of its own.
    const required = files.length > 1 && given?.positive ? { ...given, positive: undefined } : given;
    const sets: OpenSet[] = [];
    const paths = [...files, ...(input.background ?? [])];
    for (const [at, path] of paths.entries()) {
      const isBackground = at >= files.length;
      // A background is read whole, and need not have the fields that the labelled traces have.
      const selected = await (isBackground
        ? this.select(path, { ...input, ids: undefined, limit: undefined }, { given: dropLabelTable(given) }, task)
        : this.select(path, input, { given, required }, task));
      const traces = await loadTraces(selected);
      const name = input.setNames?.at(at) ?? nameAmong(path, paths);
      sets.push({ name, path, traces, isBackground, brokenRows: countBrokenRows(selected.index) });
    }
    task.onSets?.(sets);
    return sets;
  }

  /** An input that names any part of a lens inherits only the device, the precision and the server from the session. */
  resolveLens({
    probes,
    lens,
    model,
    adapters,
    sae,
    hook,
    device,
    precision,
    vllm,
    vllmKey,
  }: LensInput): AnalyserOptions {
    const { defaults } = this;
    const named = { lens, model, adapters, sae, hook };
    const isNamed = Object.values(named).some((part) => part !== undefined);
    return {
      ...(isNamed ? { ...pickEnvironment(defaults), ...named } : defaults),
      ...(probes && { probes, extraProbes: [] }),
      device: device ?? defaults.device,
      precision: precision ?? defaults.precision,
      // A key goes only to the server that it was given for.
      ...(vllm && { vllm, vllmKey: vllmKey ?? (vllm === defaults.vllm ? defaults.vllmKey : undefined) }),
    };
  }

  /** The input's own lens comes first. Its probes may be of different hooks, so only the first fills in what is left out. */
  resolveLenses(input: LensInput & VersusInput): AnalyserOptions[] {
    const { probes, versusAdapter = [], versusLens = [] } = input;
    const { lens, sae, model, hook } = this.resolveLens(input);
    const isNamed = lens ?? sae ?? (model && hook);
    const base = this.resolveLens({ ...input, probes: isNamed ? undefined : probes?.slice(0, 1) });
    return [
      base,
      ...versusAdapter.map((adapter) => ({ ...base, addedAdapters: [adapter] })),
      ...versusLens.map((name) => ({ ...pickEnvironment(base), lens: name })),
    ];
  }

  /** Opens an endpoint or a lens's whole model for questions, for as long as the work takes. */
  withRespondent<Result>(
    source: RespondentSource,
    task: Task,
    work: (model: Respondent) => Result | Promise<Result>,
  ): Promise<Result> {
    return withRespondent(source, task, work);
  }

  /** The same for what only a lens's own model can be asked, such as the log-probability of any text. */
  withLensRespondent<Result>(
    lens: AnalyserOptions,
    task: Task,
    work: (model: LensRespondent) => Result | Promise<Result>,
  ): Promise<Result> {
    return withLensRespondent(lens, task, work);
  }

  /** The lens with its probes and its features' descriptions, open until the task ends. */
  async openLens(options: AnalyserOptions, task: Task): Promise<Analyser> {
    const lend = isDeepStrictEqual(options, this.resolveLens({}))
      ? this.lendDefaultLens?.(task.firstTraces)
      : undefined;
    const analyser = await (lend ?? Analyser.open(options, task));
    task.defer(() => (lend || task.signal?.aborted ? analyser.dispose() : this.keepWarm(analyser)));
    if (lend) task.precisions.add(analyser.source.precision);
    noteSource(analyser.source).forEach((note) => task.onInfo(note));
    for (const probe of analyser.probes) if (probe.isTransfer) task.onInfo(`${probe.name} is ${describeAuroc(probe)}.`);
    if (lend) return analyser;
    await openNeuronpedia(analyser.lens);
    for (const { file, line = 0, message } of await readDescriptions(analyser.lens, options.workspaceFolder))
      task.onInfo(`${file}: line ${line + 1}: ${message}`);
    return analyser;
  }

  /** Cancels what is running, and frees the models and files. */
  close(): void {
    this.life.abort(cancellation("The session is closed."));
    this.keepWarm(undefined);
    this.files.clear();
    this.meaningSearch.close();
  }

  private keepWarm(analyser: Analyser | undefined): void {
    clearTimeout(this.warm?.timer);
    this.warm?.analyser.dispose();
    this.warm = undefined;
    if (this.life.signal.aborted) analyser?.dispose();
    else if (analyser) this.warm = { analyser, timer: setTimeout(() => this.keepWarm(undefined), WARM_MS).unref() };
  }

  /** @param required The part of the given mapping that has to match something in this file. */
  private async select(
    path: string,
    input: TraceInput & LensInput & { readonly hooks?: readonly string[] },
    { given, required }: { given?: Mapping; required?: Mapping },
    task: Task,
  ): Promise<SelectedTraces> {
    const options = this.resolveLens(input);
    const hooks = input.hooks?.flatMap(splitHooks) ?? splitHooks(input.hook);
    const assumed = isDumpFile(path) || isFolder(path) ? assumeFromOptions(options, hooks) : undefined;
    const source = { ...(await resolveTraceSource(path, this.workspaceFolder, given)), assumed };
    const indexed = this.files.find(source);
    const file = indexed ?? new TraceFile(source);
    task.defer(() => file.close());
    if (!indexed) await file.scan(task, { limit: input.ids ? undefined : input.limit, required });
    if (file.isWhole && required === given) this.files.keep(file);
    reportUnreadRows(file, task);
    task.firstTraces.push(file.firstTrace);
    return selectTraces(file, input, task);
  }
}

/** A table of labels is joined by ids, which mean something else in another file. */
function dropLabelTable(given: Mapping | undefined): Mapping | undefined {
  return given && pickMapping({ ...given, labelTable: undefined });
}

function pickMapping(input: Mapping): Mapping | undefined {
  const given = mappingSchema
    .keyof()
    .options.flatMap((key) => (input[key] === undefined ? [] : [[key, input[key]] as const]));
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
