/** The figures that every operation that prompts a model reports. What is undefined is null. */
import type { Interval } from "./report";
import { formatPercent, NONE } from "./wording";

export interface Rate {
  /** Among the answers that could be parsed. */
  readonly rate: number | null;
  readonly interval: Interval | null;
  readonly answers: number;
  readonly unparsed: number;
}

export interface Average extends Pick<Rate, "interval" | "answers" | "unparsed"> {
  readonly mean: number | null;
}

/** One rate minus another, over the same questions. */
export interface Rise {
  readonly difference: number;
  readonly interval: Interval;
}

/** Such as "52.0 % (47.6 to 56.3)". */
export function formatRate({ rate, interval }: Pick<Rate, "rate" | "interval">): string {
  if (!interval) return NONE;
  return `${formatPercent(rate)} (${interval.map((end) => (100 * end).toFixed(1)).join(" to ")})`;
}
