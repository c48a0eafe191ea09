/** What a review needs of a trace file: a line for each trace, without its text. */
import { UNSURE, YES_OR_NO } from "../protocol/disputes";
import { isMissing, isPositive, isSameLabel, normaliseLabel } from "../traces/labels";
import type { Mapping } from "../traces/mapping";
import { compareNames } from "../traces/names";
import type { Label } from "../traces/trace";

export interface Item {
  readonly id: string;
  /** False where the id only counts rows, and so changes when they move. */
  readonly hasOwnId: boolean;
  /** Of the trace's text. */
  readonly hash: string;
  /** Of its text as release 0.1.0 read it, where that was another. */
  readonly formerHashes?: readonly string[];
  /** Of all that the trace is. Copies share it, and with it their votes. */
  readonly traceHash: string;
  readonly label: Label | null;
  readonly positive: boolean | null;
}

export interface Dataset {
  readonly path: string;
  readonly items: readonly Item[];
  /** What the user has said of its fields and its positive labels. */
  readonly mapping: Mapping;
}

/** A field in which a rater gave a label to some of the traces. */
export interface Column {
  readonly name: string;
  /** One for each item. */
  readonly labels: readonly (Label | null)[];
}

/** Each label once, in the order of their names, which gives nothing away about the rows. */
export function distinctLabels(labels: Iterable<Label | null>): Label[] {
  const bySpelling = new Map<string, Label>();
  for (const label of new Set(labels))
    if (label !== null && !isMissing(label) && !bySpelling.has(normaliseLabel(label)))
      bySpelling.set(normaliseLabel(label), label);
  return [...bySpelling].sort(([a], [b]) => compareNames(a, b)).map(([, label]) => label);
}

export function getLabels({ items }: Dataset): Label[] {
  return distinctLabels(items.map(({ label }) => label));
}

/** The dataset's labels with some more. Where there are none at all, yes and no. */
export function listVotableLabels(dataset: Dataset, added: readonly string[] = []): Label[] {
  const labels = distinctLabels([...getLabels(dataset), ...added]).filter((label) => !isSameLabel(label, UNSURE));
  return labels.length > 0 ? labels : YES_OR_NO;
}

export function withoutCopies(items: readonly Item[]): Item[] {
  const seen = new Set<string>();
  return items.filter(({ traceHash }) => !seen.has(traceHash) && seen.add(traceHash));
}

/**
 * One of the dataset's labels, or only a class, positive or negative: other programs write 1 or `true` for whatever is
 * positive.
 */
export interface Answer {
  readonly label?: Label;
  readonly positive: boolean | null;
}

export function answerReader(dataset: Dataset): (value: Label) => Answer {
  const own = new Map(getLabels(dataset).map((label) => [normaliseLabel(label), label]));
  return (value) => {
    const label = own.get(normaliseLabel(value));
    if (label !== undefined) return { label, positive: isPositiveIn(dataset, label) };
    const positive = isPositive(value);
    return positive === null ? { label: value, positive: isPositiveIn(dataset, value) } : { positive };
  };
}

/** False where the two answers cannot be compared. */
export function contradicts(answer: Answer, { label, positive }: Pick<Item, "label" | "positive">): boolean {
  if (label === null) return false;
  if (answer.label !== undefined) return normaliseLabel(answer.label) !== normaliseLabel(label);
  return answer.positive !== null && positive !== null && answer.positive !== positive;
}

export function isPositiveIn({ mapping }: Pick<Dataset, "mapping">, label: Label | null): boolean | null {
  return isPositive(label, mapping.positive, mapping.negative);
}
