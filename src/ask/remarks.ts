import { formatQuantity, formatPercent } from "../protocol/wording";
import { mean } from "../stats/summary";
import type { Choice } from "./respondent";

/** Under this, the model mostly meant to say something other than an answer. */
const LOW_MASS = 0.5;

/** Caveats on the answers behind some figures. @param who Such as "The judge". */
export function listAnswerCaveats(who: string, choices: readonly Choice[]): string[] {
  const masses = choices.flatMap(({ mass }) => mass ?? []);
  const inWords = choices.filter(({ probabilities, mass }) => probabilities && mass === undefined).length;
  return [
    inWords > 0 &&
      `${who} gave ${formatQuantity(inWords, "answer")} of ${choices.length} without log-probabilities. Those count as certain, which makes ties.`,
    mean(masses) < LOW_MASS &&
      `${who} gave the allowed answers only ${formatPercent(mean(masses))} of its probability, on average: it would mostly have said something else.`,
    ...listDroppedParameterCaveats(who, choices),
  ].filter((remark) => remark !== false);
}

/** One remark, or none where every answer was given under the settings that were asked for. */
export function listDroppedParameterCaveats(who: string, answers: readonly Pick<Choice, "dropped">[]): string[] {
  const affected = answers.filter(({ dropped }) => dropped);
  if (affected.length === 0) return [];
  const names = [...new Set(affected.flatMap(({ dropped = [] }) => dropped))].join(" and ");
  return [
    `${who} gave ${formatQuantity(affected.length, "answer")} of ${answers.length} without ${names}, which its endpoint refuses. ` +
      "The endpoint's own default applied, so a new run may answer differently.",
  ];
}

/** Undefined where the choice was parsed. */
export function explainUnparsed({ probabilities, problem, reply }: Choice): string | undefined {
  if (probabilities) return undefined;
  const why = problem ?? "The reply gives none of the answers, or several.";
  return reply ? `${why} “${reply}”` : why;
}
