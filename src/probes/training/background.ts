/** Ordinary traces as further negatives in training. */
import type { LeftOut } from "../../protocol/report";
import { formatQuantity } from "../../protocol/wording";
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";
import { computeTextHash, type Trace } from "../../traces/trace";
import { FOLDS } from "./folds";

interface Member {
  readonly set: number;
  readonly trace: Trace;
}

/** With fewer, even no flag at all leaves a rate of 3 % likely enough. */
const SMALL_BACKGROUND = 100;

export const BACKGROUND_REASONS = {
  positive: "the label is positive, so it cannot be part of a background.",
  duplicate: "the same text is among the labelled traces, so it cannot be part of the background.",
} as const;

/**
 * Makes a negative of each trace in the background sets, but for those that are known to be something else.
 * @returns Under `undefined` the traces to train on, and the others by their reason.
 */
export function labelBackground<Placed extends Member>(traces: readonly Placed[], background: readonly number[]) {
  const isBackground = ({ set }: Placed) => background.includes(set);
  const labelled =
    background.length === 0 ? [] : traces.filter((one) => !isBackground(one) && one.trace.positive !== null);
  const texts = new Set(labelled.map(({ trace }) => computeTextHash(trace.turns)));
  const byReason = groupBy(traces, (one): keyof typeof BACKGROUND_REASONS | undefined => {
    if (!isBackground(one)) return undefined;
    if (texts.has(computeTextHash(one.trace.turns))) return "duplicate";
    return one.trace.positive ? "positive" : undefined;
  });
  const asNegative = (one: Placed) => ({ ...one, trace: { ...one.trace, label: null, positive: false } });
  return byReason.set(
    undefined,
    byReason.get(undefined)?.map((one) => (isBackground(one) ? asNegative(one) : one)) ?? [],
  );
}

/** @returns What a reader of the report should know of the background's size. */
export function checkBackground(dataset: {
  readonly entries: readonly Member[];
  readonly background?: readonly number[];
  readonly leftOut: readonly LeftOut[];
}): string[] {
  const { entries, background = [], leftOut } = dataset;
  const { length } = entries.filter(({ set }) => background.includes(set));
  if (background.length === 0 || length >= SMALL_BACKGROUND) return [];
  const size = formatQuantity(length, "trace");
  if (length >= FOLDS)
    return [
      `The background has only ${size}, so its flag rate is rough. A few hundred of many kinds and lengths serve better.`,
    ];
  throw new InputError(
    [
      `The background is too small: ${size} can be used, and ${FOLDS} folds need at least ${FOLDS}.`,
      ...leftOut.map(({ message }) => message),
      "Choose a few hundred ordinary traces that are not among the labelled ones.",
    ].join(" "),
  );
}
