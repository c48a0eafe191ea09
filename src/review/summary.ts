import path from "node:path";
import {
  type Change,
  type DetectorResult,
  type RaterProgress,
  type ReviewSummary,
  STATUSES,
  type Status,
} from "../protocol/disputes";
import { DEFAULT_SEED } from "../probes/recipe";
import { estimateAuroc } from "../stats/intervals";
import type { TaskContext } from "../store/progress";
import { isSameLabel } from "../traces/labels";
import { agreementOfColumns, agreementOfVotes } from "./agreement";
import { type Dataset, isPositiveIn, type Item, withoutCopies } from "./dataset";
import { type Detector, mergeDetectors, matchPredictions } from "./detector";
import { getCases, describeCoverage } from "./disputes";
import { getReviewFolder, readSetup } from "./folder";
import { gather, type GatherInput } from "./gather";
import { checkFields, readReview, type Review } from "./review";
import { isCast, isSure, formatNames, type Settlement, type Tally, voteBy } from "./tally";

interface SummaryInput extends Pick<GatherInput, "source" | "index" | "predictions" | "raters"> {
  readonly probes?: readonly Detector[];
}

/** The sources that are given count beside those that the review was started with. */
export async function summariseReview(
  { probes = [], ...input }: SummaryInput,
  task: TaskContext = {},
): Promise<ReviewSummary & Pick<Review, "problems">> {
  const setup = await readSetup(getReviewFolder(input.source.path));
  const kept = setup?.detectors ?? [];
  const raters = [...(setup?.plan.raters ?? []), ...(input.raters ?? [])];
  const withGroups = [kept, probes, input.predictions ?? []].some(({ length }) => length > 0);
  const gathered = await gather({ ...input, raters, withGroups }, task);
  const { dataset, columns, refusals, groups = [] } = gathered;
  const review = await readReview(dataset);
  const { tally, queue, problems } = review;
  // The detectors' scores were filed under the positive labels of that time.
  checkFields(review, dataset, kept.length > 0 ? ["positive", "negative"] : []);
  const detectors = mergeDetectors(kept, gathered.detectors, probes);
  const { items } = dataset;
  const traces = withoutCopies(items);
  const settled = items.map((item) => tally.settle(item));
  const count = (wanted: Status) => [wanted, settled.filter(({ status }) => status === wanted).length];
  return {
    dataset: path.basename(dataset.path),
    traces: items.length,
    queued: setup ? queue.length : traces.length,
    statuses: Object.fromEntries(STATUSES.map(count)) as Record<Status, number>,
    raters: computeProgress(traces, tally),
    agreements: [
      agreementOfVotes(dataset, tally, setup?.plan.scope),
      ...(columns.length > 1 ? [agreementOfColumns(columns)] : []),
    ],
    changes: findChanges(items, settled),
    detectors: detectors.flatMap((detector) => evaluateDetector(detector, dataset, tally, groups) ?? []),
    isPartial: traces.some(({ traceHash }) => tally.firstBlind(traceHash).length < tally.agreeing),
    stale: staleVotes(items, tally),
    notes: detectors.flatMap((detector) => notesOn(detector, items)),
    problems: [...refusals, ...problems],
  };
}

function notesOn(detector: Detector, items: readonly Item[]): string[] {
  const coverage = describeCoverage(getCases(matchPredictions(detector, items), items), items.length);
  return [detector.note, coverage].flatMap((note) => (note ? `${detector.name}: ${note}` : []));
}

export function findChanges(items: readonly Item[], settled: readonly Settlement[]): Change[] {
  return items.flatMap(({ id, label }, number) => {
    const { status, label: to, by } = settled[number];
    return status === "changed" ? [{ id, from: label?.toString() ?? null, to: String(to), by: formatNames(by) }] : [];
  });
}

function computeProgress(traces: readonly Item[], tally: Tally): RaterProgress[] {
  const all = traces.map(({ traceHash }) => ({ latest: tally.latest(traceHash), first: tally.firstBlind(traceHash) }));
  return tally.raters.map((rater) => {
    const own = all.map(({ latest, first }) => ({ latest: voteBy(latest, rater), first: voteBy(first, rater) }));
    return {
      rater,
      voted: own.filter(({ latest }) => latest).length,
      blind: own.filter(({ first }) => first).length,
      unsure: own.filter(({ latest }) => latest && !isSure(latest)).length,
      changedLater: own.filter(({ latest, first }) => first && !isSameLabel(first.label, latest?.label ?? null)).length,
    };
  });
}

/** Undefined for a detector without scores. */
function evaluateDetector(
  detector: Detector,
  dataset: Dataset,
  tally: Tally,
  groups: readonly number[],
): DetectorResult | undefined {
  const said = matchPredictions(detector, dataset.items);
  if (said.every((prediction) => prediction?.score === undefined)) return undefined;
  const under = (getLabel: (item: Item) => Pick<Item, "label">) => {
    const sides = dataset.items.map((item) => ({
      positive: isPositiveIn(dataset, getLabel(item).label),
    }));
    return estimateAuroc(
      getCases(said, sides).map((one) => ({ ...one, group: groups[one.number] })),
      DEFAULT_SEED,
    );
  };
  return {
    name: detector.name,
    original: under((item) => item),
    blind: under((item) => tally.settleBlind(item)),
    settled: under((item) => tally.settle(item)),
  };
}

export function staleVotes(items: readonly Item[], tally: Tally): ReviewSummary["stale"] {
  const gone = new Set(tally.votes.map(({ traceHash }) => traceHash));
  for (const { traceHash } of items) gone.delete(traceHash);
  const votes = [...gone].flatMap((traceHash) => tally.standing(traceHash).filter(isCast));
  return votes.map(({ id, rater, label }) => ({ id, rater, label: String(label) }));
}
