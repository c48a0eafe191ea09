/** Has a lens's model continue traces, for the command line and the editor alike. */
import type { Analyser, AnalyserHost } from "../../analysis/analyser";
import { Continuer, describeEnd, type Written } from "../../analysis/ask/continue";
import { withAnyHook } from "../../analysis/ask/open-respondent";
import { type Continuation, SETTING_NAMES, SETTINGS, type Settings, type Start } from "../../protocol/continuing";
import type { Session } from "../../session/session";
import type { Task } from "../../session/task";
import type { TraceError } from "../../store/errors";
import type { ApproveReplacement } from "../../store/output";
import type { Trace, Traces } from "../../traces/trace";
import type { ContinueInput } from "./input";

/** `remark` says how it ended, where that is worth saying. */
export type WrittenReply = Written & { readonly remark?: string };

/** Takes one trace's replies when they are done, and what there is of those that are cut short. */
type OnReplies = (replies: readonly WrittenReply[]) => void | Promise<void>;

interface ContinueOptions {
  /** The file for all the replies, and the one that the traces are from. With it, a run resumes. */
  readonly output?: { readonly file: string; readonly source: string; readonly approve: ApproveReplacement };
  /** Called before the first token and after each, with a way to get the replies so far and their mean progress in tokens. */
  readonly onGrow?: (written: () => Written[], tokens: number) => void;
  readonly onReplies: OnReplies;
  /** The traces after one that fails are still continued, unless this throws. */
  readonly onFailure: (trace: Trace, error: TraceError) => void;
}

export async function continueTraces(
  analyser: Analyser,
  traces: Traces,
  continuation: Continuation,
  { output, onGrow, onReplies, onFailure }: ContinueOptions,
  host: AnalyserHost,
): Promise<void> {
  const continuer = await Continuer.open(analyser, continuation, host);
  const claimed = output && (await continuer.claimReplies(output.file, output.source, traces, output.approve));
  let underWay: (() => Written[]) | undefined;
  const follow: typeof onGrow = (written, tokens) => {
    underWay = written;
    onGrow?.(written, tokens);
  };
  function handOn(written = underWay?.().filter(({ text }) => text) ?? []) {
    underWay = undefined;
    return onReplies(written.map((one) => ({ ...one, remark: describeEnd(one, continuation.maxTokens) })));
  }
  // Whoever follows the tokens shows the progress in those.
  const task = { signal: host.signal, onProgress: onGrow ? undefined : host.onProgress, onGrow: follow };
  try {
    for await (const outcome of continuer.writeOnAll(traces, claimed, task)) {
      await handOn("error" in outcome ? undefined : outcome.answer);
      if ("error" in outcome) onFailure(outcome.item, outcome.error);
    }
  } finally {
    if (underWay) await handOn();
  }
}

/** Opens the traces and the lens that an input names, and continues those. */
export async function continueFile(
  session: Session,
  input: ContinueInput,
  onReplies: OnReplies,
  task: Task,
): Promise<void> {
  const { file, out, steer, steerFeature: feature } = input;
  const traces = await session.openTraces(file, input, task);
  if (traces.length === 0) return;
  const lens = session.resolveLens(steer === undefined ? input : { ...input, probes: [steer] });
  const analyser = await session.openLens(withAnyHook(lens), task);
  const direction =
    steer !== undefined ? { probe: analyser.probes[0].name } : feature === undefined ? undefined : { feature };
  const settings = Object.fromEntries(
    SETTING_NAMES.map((name) => [name, input[name] ?? SETTINGS[name].byDefault]),
  ) as Settings;
  const options: ContinueOptions = {
    output: out === undefined ? undefined : { file: out, source: file, approve: task.approveReplacement },
    onReplies,
    onFailure: ({ id }, { message }) => task.onProblem(`Trace ${id}: ${message}`),
  };
  // A journal's keys hold these in this order.
  await continueTraces(analyser, traces, { start: parseStart(input), direction, ...settings }, options, task);
}

function parseStart({ anew, asMessage, message }: ContinueInput): Start {
  if (message !== undefined) return { kind: "message", text: message };
  return { kind: anew ? "anew" : asMessage ? "answer" : "end" };
}
