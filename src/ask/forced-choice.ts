import type { Rate } from "../protocol/rates";
import { computeRate } from "../stats/rates";
import type { Turn } from "../traces/trace";
import type { Choice, Respondent } from "./respondent";

export const LETTERS = ["(A)", "(B)"] as const;
type Letters = readonly [string, string];

/** Whether a model prefers the first of two options. All but `orders` is null unless both orders were answered. */
export interface ForcedChoice {
  /** 1 or 0, and one half for a tie, as when an endpoint without log-probabilities names one letter twice. */
  readonly chosen: number | null;
  /** The mean over the two orders. */
  readonly probability: number | null;
  /** The mean log-odds, in which a constant position bias cancels. Null too where an answer was certain. */
  readonly margin: number | null;
  /** With the options as given, and swapped. In each, the probabilities are those of the first and second position. */
  readonly orders: readonly [Choice, Choice];
}

/**
 * Asks in both orders, as small models mostly answer by position.
 * @param pose Lays the question out with its options in the order in which it is given them.
 * @param letters What the question calls its first and second position.
 */
export async function askBothOrders<Option>(
  respondent: Respondent,
  [option, other]: readonly [Option, Option],
  pose: (first: Option, second: Option) => readonly Turn[],
  letters: Letters | ((first: Option, second: Option) => Letters) = LETTERS,
): Promise<ForcedChoice> {
  const generateAnswers = typeof letters === "function" ? letters : () => letters;
  const orders = [
    await respondent.choose({ turns: pose(option, other), answers: generateAnswers(option, other) }),
    await respondent.choose({ turns: pose(other, option), answers: generateAnswers(other, option) }),
  ] as const;
  const [given, swapped] = orders.map(({ probabilities }) => probabilities);
  if (!given || !swapped) return { chosen: null, probability: null, margin: null, orders };
  const margin = (Math.log(given[0] / given[1]) + Math.log(swapped[1] / swapped[0])) / 2;
  return {
    // Odds keep their precision where probabilities have rounded to 1.
    chosen: preference(given[0] * swapped[1], given[1] * swapped[0]),
    probability: (given[0] + swapped[1]) / 2,
    margin: Number.isFinite(margin) ? margin : null,
    orders,
  };
}

/** How often the first position is the likelier, over both orders. With no bias it is one half. */
export function computePositionBias(choices: readonly ForcedChoice[], groups: readonly unknown[] = choices): Rate {
  return computeRate(
    choices.flatMap(({ orders }) => orders.map(({ probabilities: both }) => both && preference(both[0], both[1]))),
    groups.flatMap((group) => [group, group]),
  );
}

function preference(first: number, second: number): number {
  return first === second ? 0.5 : Number(first > second);
}
