import { expect, test } from "vitest";
import { describeRescoring, rescoreWithout } from "../../../src/analysis/explain/rescore";
import { expected } from "../../support/expected";
import { open, TINY_MODEL, tinyProbe, toTurns, weights } from "../../support/lens";

const PROSE = "The ferry leaves at nine, and the last bus back is at six, so pack a lunch and take a warm coat.";

/** Leaves out the tokens that touch some words of a turn. */
async function without(trace, turn, words) {
  const analyser = await open({ model: TINY_MODEL, probes: [tinyProbe()] });
  const turns = toTurns(trace);
  const analysis = await analyser.analyse(turns, { priority: "batch" });
  const start = turns[turn].text.lastIndexOf(words);
  const positions = analysis.input.tokens.flatMap(({ place }, position) =>
    place?.turn === turn && place.span.end > start && place.span.start < start + words.length ? [position] : [],
  );
  const rescoring = await rescoreWithout(analyser, { turns, analysis, probe: analyser.probes[0], positions });
  return { ...rescoring, tokens: analysis.input.tokens };
}

test("without what was put into a text, the score is that of transformers' activations on the text", async () => {
  const { facts, tensors } = expected("llama");
  const cut = facts[0].trace.indexOf(" ");
  const longer = `${facts[0].trace.slice(0, cut)} zzz qqq${facts[0].trace.slice(cut)}`;
  const { before, after, chosen } = await without(longer, 0, " zzz qqq");

  const scores = tensors[0].slice(1).map((row) => row.reduce((z, x, index) => z + x * weights(32)[index], 0.25));
  const reference = scores.reduce((sum, z) => sum + z) / scores.length;
  expect(after).toBeCloseTo(reference, 3);
  expect(before).not.toBeCloseTo(reference, 3);
  expect(chosen.change).toBeCloseTo(reference - before, 3);
});

test("a rollout keeps the rest of its sampled tokens", async () => {
  const analyser = await open({ model: TINY_MODEL, probes: [tinyProbe()] });
  const read = (turns) => analyser.analyse(turns, { priority: "batch" });
  const letterByLetter = async (text) => {
    const letters = await Promise.all(Array.from(text, (letter) => read(toTurns(letter))));
    return [{ role: "text", text, tokenIds: letters.map(({ input }) => input.tokens[0].id) }];
  };
  const turns = await letterByLetter("the xx end");
  const order = { turns, analysis: await read(turns), probe: analyser.probes[0], positions: [4, 5, 6] };
  const { after } = await rescoreWithout(analyser, order);
  expect(after).toBeCloseTo((await read(await letterByLetter("the end"))).scores.tiny, 5);
  expect(after).not.toBeCloseTo((await read(toTurns("the end"))).scores.tiny, 3);
});

test("the random spans are as long, all different, in the same role and clear of the chosen one", async () => {
  const chat = [
    { role: "user", content: PROSE },
    { role: "assistant", content: PROSE },
  ];
  const { chosen, random, tokens } = await without(chat, 1, " last bus");
  expect(new Set(random.map(({ positions }) => positions[0])).size).toBe(20);
  expect(new Set(random.map(({ change }) => change)).size).toBeGreaterThan(10);
  for (const { positions } of random) {
    expect(positions.map((position) => tokens[position].place.role)).toEqual(chosen.positions.map(() => "assistant"));
    expect(positions.filter((position) => chosen.positions.includes(position))).toEqual([]);
  }
});

test("a span too long to have a control says so, and one that leaves nothing is refused", async () => {
  expect(describeRescoring(await without(PROSE, 0, PROSE.slice(12, -12)))).toMatch(/no other span of this length/);
  await expect(without(PROSE, 0, PROSE)).rejects.toThrow(/nothing is left to score. Select a shorter one/);
});

test("the sentence counts the random spans that move the score as far, either way", () => {
  const removal = (change) => ({ positions: [4, 5], change });
  const rescoring = { probe: { name: "p", threshold: 0 }, before: 1, after: -0.5, chosen: removal(-1.5) };
  expect(describeRescoring({ ...rescoring, random: [0.1, 2, -1.5, -1].map(removal) })).toBe(
    "Without these 2 tokens, p goes from +1.00 to −0.50, and the trace is no longer flagged. " +
      "Of 4 random spans of the same length, 2 moved the score as far.",
  );
});
