/** Has a model describe features from a file's passages, and scores each description on others. */
import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import { listAnswerCaveats } from "../../ask/remarks";
import type { Choice } from "../../ask/respondent";
import { formatQuantity } from "../../protocol/wording";
import { sum } from "../../stats/summary";
import { getErrorMessage, InputError, TraceError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { TimeLeft } from "../../store/time-left";
import type { Trace } from "../../traces/trace";
import type { Analyser } from "../analyser";
import { collectFirings, type TraceFirings } from "./firings";
import type { Generated, GeneratedDescriptions } from "./generated";
import { type FeaturePassages, pickPassages } from "./passages";
import { type Asker, askForDescription, countRequests, measureDetection } from "./questions";

export interface DescribingInput {
  readonly features: readonly number[];
  readonly set: { readonly name: string; readonly traces: readonly Trace[]; readonly lockedSet?: string };
  readonly store: GeneratedDescriptions;
  readonly asker: Asker;
  /** Also those that this model has described before. */
  readonly force?: boolean;
}

export interface DescribingPlan {
  readonly due: readonly (FeaturePassages & { readonly index: number })[];
  readonly requests: number;
  /** What this model wrote in earlier runs, by feature. */
  readonly recalled: ReadonlyMap<number, Generated>;
  /** Those that fire in none of the traces. */
  readonly silent: readonly number[];
}

export interface FailedFeature {
  readonly index: number;
  readonly reason: string;
}

/** Reads the traces, and asks the model nothing. A trace that cannot be read gives no passage. */
export async function planDescribing(
  analyser: Analyser,
  { features, set, store, asker, force }: DescribingInput,
  task: TaskContext & { readonly onProblem: (text: string) => void },
): Promise<DescribingPlan> {
  // One without a score may get one from other traces, and one from a locked set cannot serve a selection.
  const isDone = ({ source, score, set: name, lockedSet }: Generated) =>
    !force &&
    source === asker.model.name &&
    (score !== undefined || name === set.name) &&
    !(lockedSet && !set.lockedSet);
  const recalled = new Map(
    features.flatMap((index) =>
      store
        .list(index)
        .filter(isDone)
        .slice(0, 1)
        .map((entry) => [index, entry] as const),
    ),
  );
  const wanted = new Set(features.filter((index) => !recalled.has(index)));
  const firings: TraceFirings[] = [];
  if (wanted.size > 0)
    for await (const outcome of analyser.analyseAll(set.traces, task, () => []))
      if ("error" in outcome) task.onProblem(`Trace ${outcome.trace.id}: ${outcome.error.message}`);
      else firings.push(collectFirings(outcome.analysis, wanted));

  const all: DescribingPlan["due"][number][] = [];
  for (const index of wanted) {
    await setImmediate(undefined, { signal: task.signal });
    task.onProgress?.({ title: "Picking passages", done: all.length, total: wanted.size });
    all.push({ index, ...pickPassages(firings, index) });
  }
  const due = all.filter(({ describing }) => describing.length > 0);
  const silent = all.flatMap(({ index, describing }) => (describing.length > 0 ? [] : index));
  return { due, requests: sum(due.map(countRequests)), recalled, silent };
}

/** Each description is kept as it comes, so a run that is stopped loses only those under way. */
export async function describeFeatures(
  { due }: DescribingPlan,
  { set, store, asker }: DescribingInput,
  task: TaskContext,
): Promise<{ described: Map<number, Generated>; failed: FailedFeature[]; notes: string[] }> {
  const { name: source } = asker.model;
  const answers: Choice[] = [];
  const title = `Describing ${formatQuantity(due.length, "feature")}`;
  const { results, failed } = await askAboutEach(
    title,
    due,
    asker,
    task,
    async (own, { index, describing, trials }) => {
      const description = await askForDescription(own, describing);
      const { score, answers: given } = await measureDetection(own, description, trials);
      answers.push(...given);
      const entry = { description, source, score, set: set.name, lockedSet: set.lockedSet };
      await store.add(index, entry);
      return entry;
    },
  );

  const unparsed = answers.filter(({ probabilities }) => !probabilities).length;
  const notes = [
    ...(unparsed > 0 ? [`${formatQuantity(unparsed, "trial")} got neither yes nor no, which counts as wrong.`] : []),
    // A score takes only the likelier answer, so the want of log-probabilities costs it nothing.
    ...listAnswerCaveats(
      "The model",
      answers.filter(({ mass }) => mass !== undefined),
    ),
  ];
  return { described: results, failed, notes };
}

/** A fault costs only its feature. Where the model is lost for good, it costs those that are left, unless none was done. */
export async function askAboutEach<Item extends { readonly index: number }, Result>(
  title: string,
  items: readonly Item[],
  asker: Asker,
  task: TaskContext,
  ask: (asker: Asker, item: Item) => Promise<Result>,
): Promise<{ results: Map<number, Result>; failed: FailedFeature[] }> {
  const { concurrency } = asker.model;
  const [results, reasons] = [new Map<number, Result>(), new Map<number, string>()];
  const timeLeft = new TimeLeft(items.length, concurrency);
  const loss = new AbortController();
  const signal = AbortSignal.any([loss.signal, task.signal ?? []].flat());
  async function step(item: Item): Promise<void> {
    if (signal.aborted) return;
    task.onProgress?.({ title, ...timeLeft.progress() });
    try {
      results.set(item.index, await ask({ ...asker, signal }, item));
    } catch (error) {
      if (error instanceof TraceError) reasons.set(item.index, error.message);
      else loss.abort(error);
    }
    timeLeft.add(true);
  }
  await pMap(items, step, { concurrency });

  task.signal?.throwIfAborted();
  const lost: unknown = loss.signal.reason;
  if (!(lost instanceof InputError && results.size > 0)) loss.signal.throwIfAborted();
  const left = items.filter(({ index }) => !results.has(index));
  return { results, failed: left.map(({ index }) => ({ index, reason: reasons.get(index) ?? getErrorMessage(lost) })) };
}
