import { expect, test } from "vitest";
import { expected } from "../support/expected";
import { fixture, writeFile } from "../support/files";
import { TINY, TINY_HOOK, TINY_MODEL, tinyProbe, weights } from "../support/lens";
import { at, startAsExtension } from "../support/server";

const URI = "file:///a.trace";
const getScores = (rows) => rows.slice(1).map((row) => row.reduce((z, x, index) => z + x * weights(32)[index], 0.25));
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const numbersIn = (text) => text.match(/[+−][\d.]+/g).map((number) => Number(number.replace("−", "-")));

async function reading(text, lens = undefined) {
  const server = await startAsExtension(lens);
  await server.open(URI, text);
  return { server, ...(await server.reading(URI)) };
}

test("the hover's sum adds up to the token's score, and its table has the largest terms", async () => {
  const { server } = await reading(expected("llama").facts[0].trace);
  const { value } = (await server.hover(URI, 0, 6)).contents;
  const [whole, ...parts] = numbersIn(/^tiny \S+ = .*/m.exec(value)[0]);
  const rows = value.split("\n").filter((line) => line.startsWith("| [#"));
  const position = Number(/token (\d+)/.exec(value)[1]);

  expect(value).toMatch(/^tiny \S+ = 6 features \S+ the SAE's error \S+ biases \S+$/m);
  expect(whole).toBeCloseTo(getScores(expected("llama").tensors[0])[position - 1], 1);
  expect(parts.reduce((sum, part) => sum + part)).toBeCloseTo(whole, 1);
  // One of the six is left out only if it is not among the five largest terms.
  const terms = rows.map((row) => numbersIn(row)[0]);
  const leftOut = Math.abs(parts[0] - terms.reduce((sum, term) => sum + term));
  expect(terms.length).toBeGreaterThanOrEqual(5);
  expect(terms.filter((term) => Math.abs(term) > leftOut - 0.02).length).toBeGreaterThanOrEqual(5);
});

test("a selection is re-scored by the tokens that it touches, on any line", async () => {
  const { server, tokens } = await reading("The ferry leaves at nine.\r\nThe last bus is at six, so pack a lunch.");
  const effect = await server.request("rescoreWithout", { uri: URI, range: { start: at(1, 5), end: at(1, 12) } });
  const left = tokens.slice(effect.span[0], effect.span[1] + 1).map(({ text }) => text);
  expect(" last bus").toContain(left.join(""));
  expect(left.join("")).toContain("ast bus");
  expect(effect.randomChanges).toHaveLength(20);

  const nothing = { uri: URI, range: { start: at(1, 5), end: at(1, 5) } };
  await expect(server.request("rescoreWithout", nothing)).rejects.toThrow("Select some of the trace's text first.");
});

test("the band is sent for as many scored tokens as the probe's file covers", async () => {
  const band = { low: [-1, -2], high: [3, 4] };
  const { tokens } = await reading("some words here", { ...TINY, probes: [tinyProbe({ band })] });
  expect(tokens.slice(0, 4).map((token) => token.band)).toEqual([
    undefined,
    { low: -1, high: 3 },
    { low: -2, high: 4 },
    undefined,
  ]);
});

test("another model's probe is read through its own lens, and gives the reference's curve", async () => {
  const { facts, tensors } = expected("qwen2");
  const { server, tokens } = await reading(facts[0].trace);
  const probeFile = tinyProbe({ name: "other", model: fixture("models", "qwen2"), bias: 1.25 });
  const second = await server.request("readThroughSecondLens", { uri: URI, lens: { probeFile } });
  expect(second).toMatchObject({ title: `other on qwen2 at ${TINY_HOOK}`, isSameProbe: false });
  expect(second.values).toHaveLength(tokens.length);
  expect(second.values[8]).toBeCloseTo(mean(getScores(tensors[0]).slice(0, 8)) + 1, 3);
});

test("a lens with other adapters borrows the probe in view, as a transfer, and another model refuses it", async () => {
  const { server, tokens } = await reading("The ferry leaves at nine.");
  const lenses = {
    tuned: { model: TINY_MODEL, hook: TINY_HOOK, adapters: [fixture("adapters", "lora")] },
    foreign: { model: fixture("models", "qwen2"), hook: TINY_HOOK },
  };
  writeFile("tracescope.json", { version: 1, lenses }, server.settings.workspaceFolder);
  const through = (name) => server.request("readThroughSecondLens", { uri: URI, lens: { name } });

  const second = await through("tuned");
  expect(second).toMatchObject({
    title: "tiny on tuned",
    isSameProbe: true,
    evidence: expect.stringMatching(/^A transfer/),
  });
  expect(second.values.at(-1)).not.toBeCloseTo(tokens.at(-1).curve, 3);
  await expect(through("foreign")).rejects.toThrow(/The probe "tiny" was made for/);
});

test("the chart's notes speak only of the probe in view", async () => {
  const probes = [tinyProbe(), tinyProbe({ name: "of tools", roles: ["tool"] })];
  const { server, summary } = await reading("some words", { ...TINY, probes });
  expect(summary.notices.join()).not.toContain("of tools");

  await server.notify("setView", { probe: "of tools", chartedFeatures: [] });
  await expect.poll(async () => (await server.reading(URI)).summary.notices.join()).toContain("no score from of tools");
});
