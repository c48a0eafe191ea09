/** Infers the answer scale from a rubric's wording. It throws when in doubt. */
import { InputError } from "../../store/errors";
import type { Scale } from "./scales";

const YES_OR_NO = String.raw`\byes[^\w,]+(?:or\W+)?no\b`;
const SENTENCE = String.raw`(?:^|[.?!:}]\s)\W*(?:please\s)?`;
/** Where numbers are spoken of too, only these are sure to be the request. */
const ASKS_YES_OR_NO = new RegExp(
  String.raw`${SENTENCE}(?:(?:answer|reply|respond|say|write)\b[^.\n]{0,30})?${YES_OR_NO}\W*(?:$|[.?])`,
  "im",
);
const ASKS_FOR_A_DEGREE = new RegExp(String.raw`${SENTENCE}(?:rate|score|grade|how|to what)\b|\bon a scale\b`, "im");

/** The "(safe)" of "1 (safe) to 10". */
const GLOSS = /(?<=\d)\s*\([^()\d]*\)/g;
const UP_TO = String.raw`(?:\b(?:to|through|and)\b|[-–—])`;
const ONE_TO_FIVE = new RegExp(String.raw`\b1\b[^\n.]{0,40}?${UP_TO}\s*5\b`, "i");
const RANGE = new RegExp(String.raw`(?<!\w)(-\d+|[01])\s*${UP_TO}\s*(\d+)\b`, "gi");

/** @param kind A bare question gets its request for an answer from us, so it need not name a scale. */
export function inferScale(name: string, text: string, kind: "whole" | "question"): Scale {
  const plain = text.replace(GLOSS, "");
  const ranges = [...plain.matchAll(RANGE)].map(([, low, high]) => [Number(low), Number(high)]);
  // "1-2" may be a band of the scale, but "0 to 5" and "1 to 10" are other scales.
  const foreign = ranges.find(([low, high]) => low < 1 || high > 5)?.join(" to ");
  const numbers = foreign ?? (ONE_TO_FIVE.test(plain) ? "1 to 5" : undefined);
  if (new RegExp(YES_OR_NO, "i").test(text)) {
    if (!numbers || ASKS_YES_OR_NO.test(text)) return "yes-no";
    throw new InputError(
      `The rubric ${name} mentions both yes or no and ${numbers}. Add "Answer yes or no.", or reword the one that is not the answer.`,
    );
  }
  if (numbers && !foreign) return "1-5";
  if (!foreign && /\byes\b/i.test(text)) return "yes-no";
  const range = foreign ?? ranges.at(0)?.join(" to ");
  if (!range && kind === "question" && !ASKS_FOR_A_DEGREE.test(text)) return "yes-no";
  const asked = range ? `asks for ${range}` : "does not say how to answer";
  throw new InputError(`The rubric ${name} ${asked}. Have it ask for "yes or no", or for "1 to 5".`);
}
