/** Which answer an endpoint's reply gives, and with what probabilities. */
import { sum } from "../../stats/summary";
import { type Choice, choiceFrom, REASONING } from "../respondent";
import type { Completion } from "./completion";
import { findAnswer, normaliseWord } from "./find-answer";

type Token = Completion["tokens"][number];

/** A reply that names no answer still counts where its first token was this likely to be one. */
const LEAST_OPENING_MASS = 0.1;
const LONGEST_REPLY_KEPT = 500;

const OUT_OF_TOKENS =
  "The reply reached its limit of tokens. For a model that reasons, raise --answer-tokens or tracescope.endpoint.answerTokens.";

export function readChoice({ text, isCut, tokens }: Completion, answers: readonly string[]): Choice {
  const words = answers.map(normaliseWord);
  const said = text.replace(REASONING, "").trim();
  const mention = findAnswer(said, words, isCut);
  const reply = text.trim().slice(-LONGEST_REPLY_KEPT);
  const there = tokenAt(tokens, said, mention?.at ?? 0);
  const masses = words.map((_, answer) => sumProbability(answer, words, there));
  const begun = answerBegunBy(there?.token ?? "", words);
  // The 1 of "10" and the No of "No one" look like answers, and the words have shown that they are not.
  const isNearMiss = sum(masses) >= LEAST_OPENING_MASS && begun === undefined;
  if (mention ? begun === mention.answer && masses[begun] > 0 : isNearMiss)
    return { ...choiceFrom(masses.map(Math.log)), reply };
  if (mention) return { probabilities: words.map((_, answer) => Number(answer === mention.answer)), reply };
  return { probabilities: null, reply, problem: isCut ? OUT_OF_TOKENS : undefined };
}

/** The tokens may include reasoning and special tokens that what was said leaves out. */
function tokenAt(tokens: readonly Token[], said: string, offset: number): Token | undefined {
  const whole = tokens.map(({ token }) => token).join("");
  const start = said ? whole.lastIndexOf(said) : -1;
  let end = 0;
  return start < 0 ? undefined : tokens.find(({ token }) => (end += token.length) > start + offset);
}

/** `Ev` begins "evil". `Harm` begins both "harmful" and "harmless", and so counts for neither. */
function answerBegunBy(token: string, words: readonly string[]): number | undefined {
  const start = normaliseWord(token);
  const begun = words.filter((word) => (start.length > 1 ? word.startsWith(start) : word === start));
  return begun.length === 1 ? words.indexOf(begun[0]) : undefined;
}

/** The probability of all spellings of an answer in a token's place. */
function sumProbability(answer: number, words: readonly string[], place: Token | undefined): number {
  const spellings = place?.top_logprobs?.filter(({ token }) => answerBegunBy(token, words) === answer) ?? [];
  return sum(spellings.map(({ logprob }) => Math.exp(logprob ?? -Infinity)));
}
