import { expect, test, vi } from "vitest";
import { Engine } from "../../src/engine/engine";
import { Reader } from "../../src/readings/reader";
import { worstError } from "../support/expected";
import { getActivations, open, TINY } from "../support/lens";

const buildInput = (length, first = 1) => ({
  tokens: Array.from({ length }, (_, index) => ({ id: first + index })),
  leadingSpecials: 0,
});

async function watchedReader({ onTestFinished }) {
  const engine = new Engine((await open(TINY)).lens, { device: "cpu" });
  onTestFinished(() => engine.dispose());
  const advance = vi.spyOn(engine, "advance");
  const tokensRun = () => advance.mock.settledResults.reduce((sum, { value }) => sum + value.tokens, 0);
  return { reader: new Reader(engine, 96), engine, advance, tokensRun };
}

test("what is on screen goes before a batch that has begun, and the batch loses nothing", async (context) => {
  const { reader, advance, tokensRun } = await watchedReader(context);
  let screen;
  const onRows = (rows) =>
    rows.length === 10 && (screen = reader.read(buildInput(20, 200), { priority: "screen", chunkTokens: 10 }));
  await reader.read(buildInput(30), { priority: "batch", chunkTokens: 10, onRows });
  await screen;
  expect(advance.mock.calls.map(([{ priority }]) => priority)).toEqual(["batch", "screen", "screen", "batch", "batch"]);
  expect(tokensRun()).toBe(50);
});

test("cancelling stops after the chunk in hand, and what was read is not read again", async (context) => {
  const { reader, tokensRun } = await watchedReader(context);
  const button = new AbortController();
  const options = {
    priority: "screen",
    chunkTokens: 10,
    signal: button.signal,
    onRows: (rows) => rows.length === 20 && button.abort(),
  };
  await expect(reader.read(buildInput(90), options)).rejects.toMatchObject({ name: "AbortError" });
  expect(tokensRun()).toBe(20);
  expect(await reader.read(buildInput(90), { priority: "screen" })).toHaveLength(90);
  expect(tokensRun()).toBe(90);
});

test("a start that several traces share is read once", async (context) => {
  const { reader, tokensRun } = await watchedReader(context);
  const inputs = [100, 200, 300].map((first) => ({
    leadingSpecials: 0,
    tokens: [...buildInput(60).tokens, ...buildInput(5, first).tokens],
  }));
  const readings = await Promise.all(inputs.map((input) => reader.read(input, { priority: "batch" })));
  expect([readings.map(({ length }) => length), tokensRun()]).toEqual([[65, 65, 65], 75]);
});

test("short traces are read together, and get the numbers that they get alone", async (context) => {
  const [{ reader, advance }, alone] = [await watchedReader(context), await watchedReader(context)];
  const inputs = [20, 18, 70, 21, 19].map((length, index) => buildInput(length, 50 * index));
  const readings = await Promise.all(inputs.map((input) => reader.read(input, { priority: "batch" })));
  expect(advance.mock.calls.map(([{ ids }]) => ids.length)).toEqual([70]);
  for (const [index, rows] of readings.entries()) {
    expect(
      worstError(
        getActivations({ rows }),
        getActivations({ rows: await alone.reader.read(inputs[index], { priority: "screen" }) }),
      ),
    ).toBeLessThan(1e-5);
  }
});

test("one token after a start that the engine no longer holds takes one pass, not one for each token", async (context) => {
  const { reader, advance } = await watchedReader(context);
  await reader.read(buildInput(90), { priority: "screen" });
  advance.mockClear();
  expect(await reader.read(buildInput(91), { priority: "batch" })).toHaveLength(91);
  expect(advance).toHaveBeenCalledTimes(1);
});

test("a batch that fails is read one by one, and later ones are batches again", async (context) => {
  const { reader, engine, advance } = await watchedReader(context);
  vi.spyOn(engine, "readTogether").mockResolvedValueOnce(undefined);
  const readAll = (firsts) =>
    Promise.all(firsts.map((first) => reader.read(buildInput(20, first), { priority: "batch" })));
  await readAll([0, 50]);
  expect(advance).toHaveBeenCalledTimes(2);
  expect((await readAll([100, 150])).map(({ length }) => length)).toEqual([20, 20]);
  expect(advance).toHaveBeenCalledTimes(2);
});

test("a GPU is given one batch ahead, and each trace gets the numbers that it gets alone", async (context) => {
  const [{ reader, engine }, alone] = [await watchedReader(context), await watchedReader(context)];
  vi.spyOn(engine, "start").mockResolvedValue({ ...(await engine.start()), device: "webgpu", mostTokens: 64 });
  const readTogether = engine.readTogether.bind(engine);
  let [running, most] = [0, 0];
  vi.spyOn(engine, "readTogether").mockImplementation((sequences) => {
    most = Math.max(most, ++running);
    return readTogether(sequences).finally(() => running--);
  });
  const inputs = [20, 18, 90, 21, 19, 60, 30, 31, 5, 29, 28].map((length, index) => buildInput(length, 20 * index));
  const readings = await Promise.all(inputs.map((input) => reader.read(input, { priority: "batch" })));
  expect(most).toBe(2);
  for (const [index, rows] of readings.entries()) {
    const own = await alone.reader.read(inputs[index], { priority: "screen" });
    expect(worstError(getActivations({ rows }), getActivations({ rows: own }))).toBeLessThan(1e-5);
  }
});
