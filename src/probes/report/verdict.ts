import { CONTROLS, type Contrast, type Control, type ControlName, type Interval } from "../../protocol/report";
import { type Case, contrastAurocs, FEWEST_GROUPS_FOR_INTERVAL } from "../../stats/intervals";
import { auroc } from "../../stats/roc";
import { indexOfLargest } from "../../stats/summary";
import type { Rival } from "../controls/controls";
import { formatFigure, formatInterval } from "../../protocol/wording";
import { CONTROL_TITLES } from "./wording";

/**
 * Compares the probe with the control that has the highest AUROC, or among equals the simplest. Null where there is no
 * interval.
 */
export function computeContrast(
  probe: readonly Case[],
  rivals: Partial<Record<ControlName, Rival>>,
  seed: number,
): Contrast | null {
  const best = indexOfLargest(CONTROLS.map((name) => auroc(rivals[name]?.cases ?? []) ?? -1));
  const paired = contrastAurocs(probe, rivals[CONTROLS[best]]?.cases ?? [], seed);
  if (!paired) return null;
  return { control: CONTROLS[best], ...paired, outcome: classifyContrast(paired.interval) };
}

export function classifyContrast([low, high]: Interval): Contrast["outcome"] {
  return low > 0 ? "beats" : high < 0 ? "loses" : "ties";
}

/** In brackets: the baseline's AUROC, and the probe's minus that. */
export function describeContrast(
  rival: number,
  { difference, interval }: Pick<Contrast, "difference" | "interval">,
): string {
  return `(${formatFigure(rival)}; difference ${formatFigure(difference)}, 95 % interval ${formatInterval(interval)})`;
}

/** Where related traces with opposite labels lie in different folds, TF-IDF learns each one's words for the other's label. */
export function showsSplitPairs({ interval }: Pick<Control, "interval">): boolean {
  return interval !== null && interval[1] < 0.5;
}

export const ADVICE_ON_SPLIT_PAIRS =
  "TF-IDF is below chance, which happens when related traces with opposite labels lie in different folds. " +
  'Keep them together by a field (--group-field, or "Keep in one fold" in the editor).';

/**
 * What casts doubt on a probe that beats its controls. The verdict names it, as a probe's file and an audit keep the
 * verdict without the notes.
 */
interface Doubts {
  /** The range of random directions' AUROCs. */
  readonly random?: Interval;
  readonly hasSplitPairs: boolean;
}

export function describeVerdict(area: number, contrast: Contrast | null, { random, hasSplitPairs }: Doubts): string {
  const probe = `The probe (AUROC ${formatFigure(area)})`;
  if (!contrast)
    return `${probe} has no interval and no test against its controls, which need ${FEWEST_GROUPS_FOR_INTERVAL} independent traces of each class.`;
  const { control, difference, interval, outcome } = contrast;
  const title = CONTROL_TITLES[control];
  const figures = describeContrast(area - difference, { difference, interval });
  switch (outcome) {
    case "beats": {
      const caveats = [
        ...(random && random[1] >= area ? ["a random direction did as well"] : []),
        ...(hasSplitPairs ? ["TF-IDF is below chance, so the folds give it no fair test"] : []),
      ];
      const but = caveats.length > 0 ? `, but ${caveats.join(", and ")}` : "";
      return `${probe} beats its best control, ${title} ${figures}${but}.`;
    }
    case "ties":
      return `${probe} is not significantly different from its best control, ${title} ${figures}.`;
    case "loses":
      return `${probe} loses to its best control: ${title} alone does better ${figures}.`;
  }
}

export function verdictOnOneClass(isPositive: boolean, flagRate: number): string {
  const [present, absent] = isPositive ? ["positive", "negative"] : ["negative", "positive"];
  const flagged = `the probe flags ${(100 * flagRate).toFixed(1)} % of them`;
  return `There is only one class, so AUROC is undefined: the traces are all ${present} and ${flagged}; add ${absent} traces to test it.`;
}
