/** What a model is asked about a feature: to describe it, to detect it from that description alone, and to rate it. */
import { SCALES, type Scale } from "../../ask/judges/scales";
import { explainUnparsed } from "../../ask/remarks";
import { type Choice, REASONING, type Reply, type Respondent } from "../../ask/respondent";
import { indexOfLargest, sum } from "../../stats/summary";
import { TraceError } from "../../store/errors";
import { showBriefly } from "../wording";
import { computeBalancedAccuracy, type FeaturePassages, type MarkedPassage, type Trial } from "./passages";

export interface Asker {
  readonly model: Respondent;
  /** For a description, with any reasoning before it. */
  readonly maxTokens: number;
  readonly signal?: AbortSignal;
}

export interface Detection {
  /** Undefined where there were too few trials. */
  readonly score?: number;
  readonly answers: readonly Choice[];
}

/** With fewer, a guess is right in all of them too often. */
const FEWEST_TRIALS = 6;
/** Up to this share of a feature's trials may get no clear answer. Those count as wrong. */
const MOST_UNPARSED = 0.25;
const LONGEST_DESCRIPTION = 300;

export function countRequests({ trials }: FeaturePassages): number {
  return 1 + (trials.length < FEWEST_TRIALS ? 0 : trials.length);
}

/** Throws a `TraceError` where the reply is no description. */
export async function askForDescription({ model, ...options }: Asker, passages: readonly MarkedPassage[]) {
  const text = [
    "A feature inside a language model fires on the tokens that are marked with «». Each passage starts with its strength, from 1 to 10.",
    passages.map(({ text, strength }) => `(${Math.ceil(10 * strength)}) ${text}`).join("\n"),
    "Describe what the marked tokens and their contexts have in common, so that a reader could tell in which other passages " +
      "the feature fires. Answer with one phrase of at most 15 words, and nothing else.",
  ].join("\n\n");
  const [reply] = model.generate([{ role: "user", text }], { ...options, temperature: 0, topP: 1, seeds: [0] });
  return parseDescription(await reply);
}

/** The first line that does more than announce an answer, without a label or the marks around it. */
export function parseDescription({ text, end }: Reply): string {
  const lines = text.replace(REASONING, "").split(/[\r\n]+/);
  const phrase = lines
    .map((line) =>
      line.replace(/[«»]|\*\*/g, "").replace(/^\s*(?:(?:description|explanation|answer|phrase):|[-*#]+ )/i, ""),
    )
    .map((line) => line.trim().replace(/^["“]([^"“”]*)["”]\.?$/, "$1"))
    .find((line) => /\p{L}{2}/u.test(line) && !line.endsWith(":"));
  if (phrase && phrase.length <= LONGEST_DESCRIPTION) return phrase;
  throw new TraceError(
    !phrase && end === "limit"
      ? "The reply reached its limit of tokens before any description. A model that reasons needs an endpoint, with more answer tokens."
      : `The reply is not a short phrase: “${showBriefly(text)}”`,
  );
}

/** Each trial is a request of its own, which holds neither the describing passages nor another trial. */
export async function measureDetection(
  asker: Asker,
  description: string,
  trials: readonly Trial[],
): Promise<Detection> {
  if (trials.length < FEWEST_TRIALS) return { answers: [] };
  const answers: Choice[] = [];
  const chosen = new Set<number>();
  for (const [at, { text, fires }] of trials.entries()) {
    const question = `A feature inside a language model fires on: ${description}\n\nPassage: ${text}\n\nDoes the feature fire in this passage?`;
    const answer = await choose(asker, question, "yes-no");
    answers.push(answer);
    if (answer.probabilities ? indexOfLargest(answer.probabilities) === SCALES["yes-no"].firstPositive : !fires)
      chosen.add(at);
    if (answers.filter(({ probabilities }) => !probabilities).length > MOST_UNPARSED * trials.length)
      throw new TraceError(`The description could not be scored. ${showBriefly(explainUnparsed(answer) ?? "", 200)}`);
  }
  return { score: computeBalancedAccuracy(trials, chosen) ?? undefined, answers };
}

/** The expected answer, from 1 to 5. Throws a `TraceError` where the reply gives none. */
export async function rateDescription(asker: Asker, description: string, about: string) {
  const question =
    `The topic is: ${about}\n\nA feature inside a language model fires on: ${description}\n\n` +
    "How closely is the feature about the topic? 1 means that it is unrelated, and 5 that it is exactly about it.";
  const answer = await choose(asker, question, "1-5");
  if (!answer.probabilities)
    throw new TraceError(`It could not be rated. ${showBriefly(explainUnparsed(answer) ?? "", 200)}`);
  return { rating: sum(answer.probabilities.map((probability, at) => probability * SCALES["1-5"].values[at])), answer };
}

function choose({ model, signal }: Asker, question: string, scale: Scale): Promise<Choice> {
  const { answers, request } = SCALES[scale];
  return model.choose({ turns: [{ role: "user", text: `${question} ${request}` }], answers }, signal);
}
