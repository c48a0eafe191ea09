import { expect, test } from "vitest";
import { collectFirings, findFirings } from "../../src/analysis/descriptions/firings";
import { computeBalancedAccuracy, pickDescribing, pickPassages } from "../../src/analysis/descriptions/passages";
import { createFeatureMeter } from "../../src/analysis/descriptions/word-features";
import { range } from "../../src/stats/summary";

/** A trace of one turn, in which feature 0 fires on each word that is followed by `=` and an activation. */
function buildTrace(text) {
  const words = text.split(" ").map((word) => word.split("="));
  const positions = range(words.length).filter((at) => words[at][1]);
  return {
    tokens: words.map(([word]) => ` ${word}`),
    turns: new Uint8Array(words.length),
    features: new Uint8Array(positions.length),
    positions: Uint8Array.from(positions),
    activations: Float32Array.from(positions, (at) => Number(words[at][1])),
  };
}
const repeat = (count, write) => range(count).map((at) => buildTrace(write(at)));

const RIVERS = repeat(60, (at) => `river ${at} has a bank=${at + 1} of mud`);
const OTHERS = [...repeat(10, (at) => `loan ${at} from the bank`), ...repeat(200, (at) => `nothing in ${at}`)];

test("describing passages are the strongest and some from across the range, with the firing tokens marked", () => {
  const { describing } = pickPassages([...RIVERS, ...OTHERS], 0);
  expect(describing).toHaveLength(15);
  expect(pickDescribing([...RIVERS, ...OTHERS], 0)).toEqual(describing);
  expect(describing[0]).toEqual({ trace: 59, text: "river 59 has a« bank» of mud", strength: 1 });
  expect(new Set(describing.map(({ strength }) => Math.ceil(5 * strength)))).toEqual(new Set([1, 2, 3, 4, 5]));
});

test("trials are from other traces, half fire, and half of the silent ones hold the commonest token", () => {
  const { describing, trials } = pickPassages([...RIVERS, ...OTHERS], 0);
  expect(new Set([...describing, ...trials].map(({ trace }) => trace)).size).toBe(15 + 16);
  const count = (pattern, side) => trials.filter(({ text, fires }) => fires === side && pattern.test(text)).length;
  expect([count(/^river \d+ has a bank of mud$/, true), count(/river/, false)]).toEqual([8, 0]);
  expect(count(/bank/, false)).toBeGreaterThanOrEqual(4);
  expect(pickPassages([...RIVERS, ...OTHERS], 0).trials).toEqual(trials);
});

test("a repeated passage counts once, and trials stay balanced where silent passages are scarce", () => {
  const copies = repeat(20, () => "the same bank=1");
  expect(pickPassages([...copies, ...OTHERS], 0)).toMatchObject({ describing: { length: 1 }, trials: [] });
  const { trials } = pickPassages([...RIVERS, ...OTHERS.slice(0, 2)], 0);
  expect(trials.map(({ fires }) => fires).sort()).toEqual([false, false, true, true]);
  expect(pickPassages(OTHERS, 0)).toEqual({ describing: [], trials: [] });
});

test("the detection score weighs firing and silent trials equally", () => {
  const trials = [true, false, false, false, false].map((fires) => ({ fires }));
  expect(computeBalancedAccuracy(trials, new Set([0, 1]))).toBe(0.875);
  expect(computeBalancedAccuracy(trials, new Set())).toBe(0.5);
  expect(computeBalancedAccuracy(trials.slice(1), new Set())).toBeNull();
});

test.each([
  ["fires on four of a token's five occurrences", "a=2 a=2 a=2 a=2 a b=1", true],
  ["fires on a token in some contexts only", "a=2 a=2 a=2 a a b=1", false],
  ["has half of its mass on other tokens", "a=1 a=1 a=1 a=1 a=1 b=2 c=3", false],
  ["was seen too seldom to tell", "a=2 a=2 b", false],
])("a feature that %s: %s is a word feature: %s", (_, text, isWord) => {
  expect(createFeatureMeter([buildTrace(text)])(0).isWord).toBe(isWord);
});

test("a feature's rate and mean are over all tokens", () => {
  const measure = createFeatureMeter([buildTrace("a=2 b c"), buildTrace("d=4 e")]);
  expect([measure(0), measure(1)]).toMatchObject([
    { rate: 0.4, mean: 1.2 },
    { rate: 0, mean: 0 },
  ]);
});

test("firings leave out the template and sinks, and a character that two tokens share is spelt once", () => {
  const token = (start, end, place) => ({ span: { start, end }, place });
  const row = (...values) => ({ featureIndices: [7, 3], featureValues: values });
  const firings = collectFirings({
    input: { text: "<>aé", tokens: [token(0, 2), ...[2, 3, 3].map((at) => token(at, at + 1, { turn: 0 }))] },
    rows: [row(9, 9), row(9, 9), row(2, 1), row(3, 0)],
    isOrdinary: (at) => at > 1,
  });
  expect(firings.tokens).toEqual(["é", ""]);
  expect(findFirings(firings, 7)).toEqual({ positions: Uint8Array.of(0, 1), activations: Float32Array.of(2, 3) });
  expect([...findFirings(firings, 3).positions]).toEqual([0]);
});
