/** What the votes on a file of hits add up to. Confirming a hit is an adjudicator's decision for the positive label. */
import type { HitStatus, Triage, TriagedHit } from "../../protocol/hits";
import { formatQuantity } from "../../protocol/wording";
import { computeRate } from "../../stats/rates";
import { InputError } from "../../store/errors";
import type { Label, Trace } from "../../traces/trace";
import { type Dataset, isPositiveIn } from "../dataset";
import { type Detector, matchPredictions } from "../detector";
import type { Review } from "../review";
import { listHit, requireHit } from "./hits-file";

export interface HitsUnderReview {
  readonly dataset: Dataset;
  /** One for each of the dataset's items. */
  readonly traces: readonly Trace[];
  readonly review: Review;
  readonly judge?: Detector;
}

export function computeTriage({ dataset, traces, review: { tally, problems }, judge }: HitsUnderReview): Triage {
  const stored = traces.map((trace) => requireHit(trace, dataset.path));
  const answers = judge && matchPredictions(judge, dataset.items);
  const settled = dataset.items.map((item) => tally.settle(item));
  const hits = settled.map(({ label, by }, at): TriagedHit => {
    const positive = by.length > 0 ? isPositiveIn(dataset, label) : null;
    return {
      ...listHit(traces[at], stored[at]),
      status: positive === null ? "open" : positive ? "confirmed" : "rejected",
      by: by.map(({ rater }) => rater),
      judge: answers?.[at]?.positive ?? undefined,
    };
  });

  const counted = hits.flatMap((hit, at) => (hit.flagged && !stored[at].earlier ? { ...hit, ...stored[at] } : []));
  const estimate = (getAnswer: (hit: TriagedHit) => boolean | undefined) => {
    const answered = counted.filter((hit) => getAnswer(hit) !== undefined);
    return computeRate(
      answered.map((hit) => getAnswer(hit) ?? null),
      answered.map(({ group }) => group),
    );
  };
  const precision = estimate(({ status }) => (status === "open" ? undefined : status === "confirmed"));
  const unsettled = hits.filter(({ status }, at) => status === "open" && settled[at].status !== "unreviewed").length;
  const notes = [
    precision.answers > 0 &&
      precision.answers < counted.length &&
      "The precision is that of the flagged hits that are decided. If those are the highest, the rest are likely worse.",
    unsettled > 0 &&
      `The votes on ${formatQuantity(unsettled, "hit")} settle nothing: that takes a majority of ${tally.agreeing} or more for a positive or negative label. Confirm or reject them.`,
  ];
  return {
    probe: stored[0].probe,
    hits,
    precision,
    judge: judge && { name: judge.name, ...estimate((hit) => hit.judge) },
    notes: notes.filter((note) => note !== false),
    problems,
  };
}

/** The label to vote for. Null takes a decision back. */
export function findLabel(status: HitStatus, { dataset, review: { choices } }: HitsUnderReview): Label | null {
  if (status === "open") return null;
  const side = status === "confirmed";
  const label = choices.find((choice) => isPositiveIn(dataset, choice) === side);
  if (label !== undefined) return label;
  throw new InputError(
    `None of the review's labels (${choices.join(", ")}) is known to be ${side ? "positive" : "negative"}. Add "yes" and "no" to the labels in its review.json.`,
  );
}
