/** Which labels are contradicted, by whom, and how surely. */
import {
  describeOpinion,
  type Dispute,
  type Disputes,
  type Opinion,
  type SourceSummary,
  UNSURE,
} from "../protocol/disputes";
import { formatQuantity, formatCount } from "../protocol/wording";
import { auroc, type Scored } from "../stats/roc";
import { groupBy, mean } from "../stats/summary";
import { normaliseLabel } from "../traces/labels";
import type { Label } from "../traces/trace";
import { agreementOfColumns, agreementOfVotes } from "./agreement";
import { type Answer, answerReader, contradicts, type Dataset, getLabels, isPositiveIn, type Item } from "./dataset";
import { type Prediction, matchPredictions } from "./detector";
import type { Gathered } from "./gather";
import { readReview, type Review } from "./review";
import { isSure, type Tally, voteBy } from "./tally";

interface Said extends Answer, Pick<Prediction, "score" | "fold"> {
  /** For an answer that is only positive or negative, the dataset's label for that class. */
  readonly sideName?: string;
}

/** A source with what it says of each item. */
export interface Witness extends Pick<SourceSummary, "name" | "kind" | "note"> {
  readonly said: readonly (Said | undefined)[];
  /** Set on a detector of a dataset that has no labels. What it flags is then what to look at. */
  readonly objectsByFlagging?: boolean;
}

/** A source without scores objects neither strongly nor weakly. */
const MIDDLING = 0.5;

const MOST_NAMES_OF_A_SIDE = 3;

export function findWitnesses({ dataset, detectors, columns }: Gathered): Witness[] {
  const getAnswer = answerReader(dataset);
  const sideNames = new Map([true, false].map((positive) => [positive as boolean | null, nameSide(dataset, positive)]));
  const objectsByFlagging = dataset.items.every(({ label }) => label === null);
  const witnesses: Witness[] = [
    ...detectors.map((detector) => ({
      ...detector,
      objectsByFlagging,
      said: matchPredictions(detector, dataset.items),
    })),
    ...columns.map(({ name, labels }) => ({
      name,
      kind: "column" as const,
      said: labels.map((label) => (label === null || normaliseLabel(label) === UNSURE ? undefined : getAnswer(label))),
    })),
  ];
  return witnesses.map(({ said, ...source }) => ({
    ...source,
    said: said.map((one) => one && { ...one, sideName: sideNames.get(one.positive) }),
  }));
}

function nameSide(dataset: Dataset, positive: boolean): string | undefined {
  const labels = getLabels(dataset).filter((label) => isPositiveIn(dataset, label) === positive);
  return labels.length > 0 && labels.length <= MOST_NAMES_OF_A_SIDE ? labels.join(" or ") : undefined;
}

/** With the votes that are on the disk. */
export async function computeDisputes(gathered: Gathered): Promise<Disputes & Pick<Review, "problems">> {
  const { tally, problems } = await readReview(gathered.whole);
  return { ...findDisputes(gathered, tally), problems };
}

export function findDisputes(gathered: Gathered, tally: Tally): Disputes {
  const { dataset, columns } = gathered;
  const { items } = dataset;
  const latest = items.map(({ traceHash }) => tally.latest(traceHash).filter(isSure));
  const getAnswer = (label?: Label) => (label === undefined ? undefined : { label, positive: null });
  const voters = tally.raters.map((name): Witness => ({
    name,
    kind: "votes",
    said: latest.map((votes) => getAnswer(voteBy(votes, name)?.label)),
  }));
  const witnesses = [...findWitnesses(gathered), ...voters];
  const confidences = witnesses.map(computeConfidences);

  const opinions = items.map((item, number) => opinionsOn(item, number, witnesses));
  const disputes = items.flatMap((item, number): Dispute[] => {
    const objections = opinions[number].flatMap((opinion, at) => (opinion?.objects ? [{ opinion, at }] : []));
    if (objections.length === 0) return [];
    const reasons = objections.map(({ opinion }) => describeOpinion(opinion));
    const confidence = mean(objections.map(({ at }) => confidences[at].get(number) ?? MIDDLING));
    const { status, label, by } = tally.settle(item);
    const outcome = { status, settledLabel: by.length > 0 ? String(label) : null };
    return [{ id: item.id, label: item.label?.toString() ?? null, reasons, confidence, ...outcome }];
  });
  disputes.sort((a, b) => b.reasons.length - a.reasons.length || b.confidence - a.confidence);

  const sources = witnesses.map(({ name, kind, note, said }, at): SourceSummary => {
    const [cases, traces] = [getCases(said, items), said.filter(Boolean).length];
    return {
      name,
      kind,
      note: [note, describeCoverage(cases, traces)].filter(Boolean).join(" ") || undefined,
      traces,
      objections: opinions.filter((all) => all[at]?.objects).length,
      scored: cases.length,
      auroc: auroc(cases),
    };
  });
  const agreement = columns.length > 1 ? agreementOfColumns(columns) : agreementOfVotes(dataset, tally);
  return { traces: items.length, disputes, sources, agreement };
}

/** One for each witness. Where a trace has no label to contradict, raters who disagree all object. */
export function opinionsOn(item: Item, number: number, witnesses: readonly Witness[]): (Opinion | undefined)[] {
  const isRater = ({ kind }: Witness) => kind === "column" || kind === "votes";
  const isSplit = item.label === null && doDiffer(number, witnesses.filter(isRater));
  return witnesses.map((witness) => {
    const said = witness.said[number];
    const isFlag = !!witness.objectsByFlagging && !!said?.positive;
    const objects = !!said && (contradicts(said, item) || isFlag || (isSplit && isRater(witness)));
    return said && { source: witness.name, says: describeAnswer(said), score: said.score, objects };
  });
}

/** Whether the dataset's own rater columns give a trace different labels. */
export function doColumnsDiffer(number: number, witnesses: readonly Witness[]): boolean {
  return doDiffer(
    number,
    witnesses.filter(({ kind }) => kind === "column"),
  );
}

function doDiffer(number: number, witnesses: readonly Witness[]): boolean {
  const answers = witnesses.flatMap(({ said }) => said[number] ?? []);
  return new Set(answers.map((said) => normaliseLabel(describeAnswer(said)))).size > 1;
}

/** The traces that have both a score and a known class. */
export function getCases(
  said: readonly (Said | undefined)[],
  labels: readonly Pick<Item, "positive">[],
): (Scored & { number: number })[] {
  return labels.flatMap(({ positive }, number) => {
    const { score, fold } = said[number] ?? {};
    return score === undefined || positive === null ? [] : [{ score, positive, fold, number }];
  });
}

/** Undefined where there is no AUROC, or it leaves no trace out. */
export function describeCoverage(cases: readonly Scored[], traces: number): string | undefined {
  if (cases.length === traces || auroc(cases) === null) return undefined;
  return `Its AUROC is that of ${formatCount(cases.length)} of ${formatQuantity(traces, "trace")}: the others lack a score, or a label that is positive or negative.`;
}

function describeAnswer({ label, positive, sideName }: Said): string {
  return String(label ?? sideName ?? (positive ? "positive" : "negative"));
}

/**
 * Detectors' scores share no scale, so a score's confidence is its rank among those on its side of the threshold:
 * 1 for the one that is furthest out.
 */
function computeConfidences({ said }: Witness): Map<number, number> {
  const cases = getCases(
    said,
    said.map((one) => ({ positive: one?.positive ?? null })),
  );
  const confidences = new Map<number, number>();
  for (const [positive, side] of groupBy(cases, (one) => one.positive)) {
    side.sort((a, b) => (positive ? a.score - b.score : b.score - a.score));
    const ranks = new Map(side.map(({ score }, rank) => [score, (rank + 1) / side.length]));
    for (const { number, score } of side) confidences.set(number, ranks.get(score) ?? MIDDLING);
  }
  return confidences;
}
