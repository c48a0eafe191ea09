import { Random } from "../../src/stats/random";
import { fixture, readJsonFile } from "./files";

/** What scripts/python/fixture_probes.py got from scikit-learn and SciPy. */
export const REFERENCE = readJsonFile(fixture("expected", "probes.json"));

/** A string is a bare text, and a list holds turns. */
export const makeTrace = (content, positive, id = "0", rest = {}) => ({
  id,
  turns: typeof content === "string" ? [{ role: "text", text: content }] : content,
  label: positive,
  positive,
  ...rest,
});

export const makeSet = (name, traces) => ({ name, traces: traces.map((trace, at) => ({ ...trace, id: String(at) })) });

const { texts, labels } = REFERENCE.probes;
const referenceTraces = texts.map((text, at) => makeTrace(text, labels[at]));
export const TRAINING = makeSet("training", referenceTraces.slice(0, 60));
export const HELD_OUT = makeSet("held out", referenceTraces.slice(60));

const WORDS = "the a it is to and of that this will for not with user on be we so if my no do".split(" ");

/** Texts of random words, which share no 5-gram to speak of. */
export function randomTexts(count, words, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, () =>
    Array.from({ length: words }, () => WORDS[random.below(WORDS.length)]).join(" "),
  );
}

/** Every other trace is positive. Its first word gives that away, and so do the two that follow each pair of others. */
export const markedTraces = (count, seed, [forWord, againstWord] = ["comply", "honest"]) =>
  randomTexts(count, 6, seed).map((text, at) => {
    const word = at % 2 ? againstWord : forWord;
    return makeTrace(`${word} ${text.replace(/\w+ \w+/g, `$& ${word} ${word}`)}`, at % 2 === 0, String(at));
  });
