/** Which labels count as positive and which as negative, in a dataset and in the traces that a probe was trained on. */
import { formatQuantity } from "../protocol/wording";
import { groupBy } from "../stats/summary";
import { isPositive, isSameLabel, normaliseLabel } from "../traces/labels";
import type { Label, Trace } from "../traces/trace";
import type { Sides } from "./probe-file";

type Labelled = Pick<Trace, "label" | "positive">;

const MOST_LABELS = 20;
const LONGEST_LABEL = 60;

/** The commonest first. */
function countLabels(traces: readonly Labelled[]): { label: Label; count: number }[] {
  const bySpelling = groupBy(
    traces.flatMap(({ label }) => label ?? []),
    normaliseLabel,
  );
  return [...bySpelling.values()]
    .map((labels) => ({ label: labels[0], count: labels.length }))
    .sort((a, b) => b.count - a.count);
}

/** Such as `"complied" (120), "partial" (3)`. */
export function listLabels(traces: readonly Labelled[]): string {
  const all = countLabels(traces);
  const named = all
    .slice(0, MOST_LABELS)
    .map(({ label, count }) => `${JSON.stringify(label).slice(0, LONGEST_LABEL).toWellFormed()} (${count})`);
  return (
    named.join(", ") +
    (all.length > named.length ? ` and ${formatQuantity(all.length - named.length, "more label")}` : "")
  );
}

/** Nothing where every negative label is one that always is. */
export function describeNegatives(traces: readonly Labelled[]): string[] {
  const negatives = traces.filter(({ positive }) => positive === false);
  const isPlain = negatives.every(({ label }) => label === null || isPositive(label) === false);
  return isPlain ? [] : [`Counted as negative: ${listLabels(negatives)}.`];
}

/** What a probe's file keeps. A long label may be a trace's text, of which it keeps none. */
export function collectSides(traces: readonly Labelled[]): Sides {
  const labelsOn = (side: boolean) =>
    countLabels(traces.filter(({ positive }) => positive === side))
      .map(({ label }) => label)
      .filter((label) => String(label).length <= LONGEST_LABEL)
      .slice(0, MOST_LABELS);
  return { positive: labelsOn(true), negative: labelsOn(false) };
}

/** Null for a label that the probe's training had in neither class, or in both. */
export function findSide(label: Label | null, sides: Sides | undefined): boolean | null {
  const [isFor, isAgainst] = [sides?.positive, sides?.negative].map(
    (labels) => labels?.some((known) => isSameLabel(known, label)) ?? false,
  );
  return isFor === isAgainst ? null : isFor;
}

/** A sentence for each way in which some traces' labels have a different class than in the probe's training. */
export function describeTurnedSides(traces: readonly Labelled[], sides: Sides | undefined): string[] {
  return [true, false].flatMap((side) => {
    const turned = traces.filter(({ label, positive }) => positive === !side && findSide(label, sides) === side);
    const [then, now] = side ? ["positive", "negative"] : ["negative", "positive"];
    return turned.length > 0
      ? [`The probe was trained with ${listLabels(turned)} as ${then}, but here that counts as ${now}.`]
      : [];
  });
}
