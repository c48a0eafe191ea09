/** However the work is cut up, ordered or interrupted, a trace gets the same numbers, and little is computed twice. */
import { beforeAll, expect, test } from "vitest";
import { Random } from "../../src/stats/random";
import { expected, worstError } from "../support/expected";
import { getActivations, analyse, open, TINY } from "../support/lens";
import { useRuntime } from "../support/runtime";

const { facts, tensors } = expected("llama");

/** The tiny model's vocabulary has a token for each digit. */
function digits(count, seed) {
  const random = new Random(seed);
  return String(seed) + Array.from({ length: count - 1 }, () => random.below(10)).join("");
}

let undisturbed;
beforeAll(async () => (undisturbed = await open(TINY)));

/** Each has the numbers that it gets when it is read alone, in one piece. */
async function expectUsualNumbers(analyses) {
  for (const analysis of analyses) {
    const alone = await analyse(undisturbed, analysis.input.text);
    expect(worstError(getActivations(analysis), getActivations(alone))).toBeLessThan(1e-5);
  }
}

/** An analyser whose engine has started. `readAll` asks for all texts at once, and gives what they cost. */
async function start(device = "cpu") {
  await analyse(undisturbed, "Started before the count.");
  const runtime = useRuntime();
  const analyser = await open({ ...TINY, device });
  await analyse(analyser, "Started.");
  async function readAll(texts, options = {}) {
    let analyses;
    const cost = await runtime.measure(async () => {
      analyses = await Promise.all(texts.map((text) => analyse(analyser, text, options)));
    });
    await expectUsualNumbers(analyses);
    return cost;
  }
  return { runtime, analyser, readAll };
}

test.each([
  ["screen", 1],
  ["batch", 7],
  ["screen", 96],
])("as %s work in chunks of %i, a trace gets transformers' numbers", async (priority, chunkTokens) => {
  const analysis = await analyse(await open(TINY), facts[0].trace, { priority, chunkTokens });
  expect(worstError(getActivations(analysis), tensors[0])).toBeLessThan(1e-4);
});

test("what is on screen is done before a batch that has begun, and the batch loses nothing", async () => {
  const { runtime, analyser } = await start();
  const finished = [];
  const read = (text, options) => analyse(analyser, text, options).then((analysis) => finished.push(analysis));
  let screen;
  const onUpdate = ({ rows }) =>
    rows.length === 2 && (screen = read(digits(60, 2), { priority: "screen", chunkTokens: 1 }));
  const { tokens } = await runtime.measure(() => read(digits(90, 1), { chunkTokens: 2, onUpdate }).then(() => screen));
  expect([finished.map(({ rows }) => rows.length), tokens]).toEqual([[60, 90], 150]);
  await expectUsualNumbers(finished);
});

test("cancelling stops the work, and what was read is not read again", async () => {
  const { runtime, analyser, readAll } = await start();
  const button = new AbortController();
  const onUpdate = ({ rows }) => rows.length === 20 && button.abort();
  const cancelled = await runtime.measure(() =>
    expect(
      analyse(analyser, digits(90, 1), { chunkTokens: 10, signal: button.signal, onUpdate }),
    ).rejects.toMatchObject({
      name: "AbortError",
    }),
  );
  expect([cancelled.tokens, (await readAll([digits(90, 1)])).tokens]).toEqual([20, 70]);
});

test("a prefix that several traces share is computed once", async () => {
  const { readAll } = await start();
  expect(await readAll([2, 3, 4].map((seed) => digits(60, 1) + digits(5, seed)))).toMatchObject({ tokens: 75 });
});

test("one more token costs one token, and one pass where the engine has moved on to another trace", async () => {
  const { readAll } = await start();
  await readAll([digits(90, 1)]);
  expect(await readAll([`${digits(90, 1)}5`])).toEqual({ passes: 1, tokens: 1 });
  await readAll([digits(90, 2)]);
  expect(await readAll([`${digits(90, 1)}55`])).toMatchObject({ passes: 1 });
});

test.each(["cpu", "webgpu"])("on %s, short traces share passes and keep their numbers", async (device) => {
  const { readAll } = await start(device);
  const texts = [20, 18, 70, 21, 19, 20, 18, 5, 21].map((length, at) => digits(length, at + 1));
  expect((await readAll(texts)).passes).toBeLessThan(texts.length - 2);
});

test("a GPU that has room for only a few traces at a time gives each its own numbers", async () => {
  const { runtime, readAll } = await start("webgpu");
  runtime.setRoom(64);
  const lengths = [20, 18, 90, 21, 19, 60, 30, 31, 5];
  for (const end of ["", "0"]) await readAll(lengths.map((length, at) => end + digits(length, at + 1)));
});

test("traces that do not fit in memory together are read apart, and smaller ones share passes again", async () => {
  const { runtime, readAll } = await start();
  runtime.setRoom(70);
  expect(await readAll([1, 2, 3, 4].map((seed) => digits(40, seed)))).toMatchObject({ tokens: 160 });
  expect((await readAll([5, 6, 7, 8].map((seed) => digits(8, seed)))).passes).toBeLessThan(4);
});

test("a trace that does not fit in memory is read in parts, and with no room for one token it is an error", async () => {
  const { runtime, analyser, readAll } = await start();
  runtime.setRoom(30);
  expect(await readAll([digits(90, 1)])).toMatchObject({ tokens: 90 });
  runtime.setRoom(0);
  await expect(analyse(analyser, "another text")).rejects.toThrow("out of memory, even for one token");
});
