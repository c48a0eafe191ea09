/** One run of an operation: its channel to the front end, and what it holds until it ends. */
import type { AnalyserHost } from "../analysis/analyser";
import type { TraceAnalysis } from "../analysis/trace-analysis";
import { describeBackend } from "../analysis/wording";
import { showControls } from "../protocol/wording";
import type { EngineState } from "../engine/device-selector";
import type { TraceSet } from "../probes/dataset";
import type { Message } from "../protocol/operations";
import type { SourcePrecision } from "../sources/source";
import { InputError } from "../store/errors";
import type { ApproveReplacement } from "../store/output";
import { formatBytes } from "../store/units";
import type { Trace } from "../traces/trace";
import type { Host } from "./host";

export interface TaskOptions extends Host {
  readonly signal?: AbortSignal;
  /** Files may be replaced without asking. */
  readonly force?: boolean;
  readonly onSets?: (sets: readonly (TraceSet & { readonly path: string })[]) => void;
  /** Those of the task that this one is a part of. */
  readonly precisions?: Task["precisions"];
  readonly onAnalysis?: (trace: Trace, analysis: TraceAnalysis) => void;
}

/** It serves as both the host and the `TaskContext` of the lower layers' functions. */
export interface Task extends AnalyserHost, Pick<TaskOptions, "onSets" | "onAnalysis"> {
  /** It grows as the task opens files. */
  readonly firstTraces: Pick<Trace, "turns">[];
  readonly precisions: Set<SourcePrecision>;
  readonly approveReplacement: ApproveReplacement;
  /** Says what is being done. The editor only logs it. */
  readonly onInfo: (text: string) => void;
  readonly onNotice: (text: string) => void;
  /** Names some input that could not be used, and lets the rest go on. */
  readonly onProblem: (text: string) => void;
  /** Registers something to release when the task ends. */
  readonly defer: (release: () => void) => void;
}

const writeToStderr = ({ text }: Message) => void process.stderr.write(`${showControls(text)}\n`);

const refuseReplacement: ApproveReplacement = (_, loss) =>
  Promise.reject(new InputError(`${loss} Choose another name, or replace it with --force.`));

export function createTask(options: TaskOptions & Pick<Task, "engines">, defer: Task["defer"]): Task {
  const { signal, engines, onProgress, provideToken, onSets, onAnalysis, onMessage = writeToStderr } = options;
  const say = (level: Message["level"]) => (text: string) => onMessage({ level, text });
  // A lens may be opened several times in one task.
  const said = new Set<string>();
  const sayOnce = (level: Message["level"]) => (text: string) => {
    if (!said.has(text)) say(level)(text);
    said.add(text);
  };
  const onInfo = sayOnce("info");
  return {
    ...{ signal, engines, onProgress, provideToken, onSets, onAnalysis, defer },
    firstTraces: [],
    precisions: options.precisions ?? new Set(),
    onInfo,
    onNotice: sayOnce("warning"),
    onProblem: say("error"),
    onEngineState: options.onEngineState ?? announceEngine(onInfo),
    approve:
      options.approveDownload ??
      (({ name, bytes, folder }) =>
        Promise.resolve(onInfo(`Downloading ${name} (${formatBytes(bytes)}) to ${folder}. Ctrl+C stops it.`))),
    approveReplacement: options.force ? () => Promise.resolve() : (options.approveReplacement ?? refuseReplacement),
  };
}

/** Says where the model runs once a device has been checked, or where that is not what was asked for. */
function announceEngine(inform: (text: string) => void): (state: EngineState) => void {
  let hasChecked = false;
  return (state) => {
    hasChecked ||= state.phase === "checking";
    if (state.phase === "converting") inform("Converting the weights. They are kept in the cache for later runs.");
    if (state.phase !== "ready") return;
    if (hasChecked || state.isFallback) inform(`Running on ${describeBackend(state)}. ${state.reason}`);
    if (state.estimate) inform(state.estimate);
  };
}
