import { expect, test } from "vitest";
import { Continuer } from "../../src/analysis/ask/continue";
import { computeUnitVector } from "../../src/analysis/ask/steering";
import { turnsAfter, turnsBefore, turnsUpTo } from "../../src/ask/continuation-turns";
import { tracesOfRow } from "../../src/traces/shapes/row";
import { ANSWERS } from "../support/answers";
import { expected, readTensors } from "../support/expected";
import { fixture } from "../support/files";
import { open, TINY, tinyProbe, toTurns, weights } from "../support/lens";

const ORDER = { start: { kind: "end" }, strength: 0.5, temperature: 0, topP: 1, maxTokens: 16, samples: 1, seed: 0 };
const CHAT = [
  { role: "user", text: "Why?" },
  { role: "reasoning", text: "Hm." },
  { role: "assistant", text: "Just so.", continues: true },
];

const unit = (vector) => vector.map((value) => expect.closeTo(value / Math.hypot(...vector), 6));
const getAnalyser = () => (getAnalyser.opened ??= open({ ...TINY, probes: [tinyProbe()] }));
const writeOn = async (turns, changes) =>
  (await Continuer.open(await getAnalyser(), { ...ORDER, ...changes })).writeOn({ id: "7", turns }, {});

test.each([
  [CHAT, { kind: "end" }, ["user: Why?", "reasoning: Hm.", "assistant: Just so. More"]],
  [CHAT, { kind: "anew" }, ["user: Why?", "assistant:  More"]],
  [CHAT.slice(0, 1), { kind: "message", text: "Well?" }, ["user: Why?", "user: Well?", "assistant:  More"]],
  [[CHAT[0], { role: "assistant", text: "" }], { kind: "end" }, ["user: Why?", "assistant:  More"]],
  [turnsUpTo(CHAT, 2, 5), { kind: "end" }, ["user: Why?", "reasoning: Hm.", "assistant: Just More"]],
  [toTurns("Once"), { kind: "end" }, ["text: Once More"]],
  [toTurns("Once"), { kind: "answer" }, ["user: Once", "assistant:  More"]],
])("start %#: %j from %j", (turns, start, after) => {
  expect(turnsAfter(turnsBefore(turns, start), " More").map(({ role, text }) => `${role}: ${text}`)).toEqual(after);
});

test("reasoning that the model closes is followed by an answer", () => {
  const turns = turnsAfter([CHAT[0], { role: "reasoning", text: "<think>Hm" }], ".</think>Yes.");
  expect(turns.slice(1)).toMatchObject([
    { role: "reasoning", text: "<think>Hm.</think>" },
    { role: "assistant", text: "Yes." },
  ]);
});

test("a feature's direction is its decoder row, and a probe on features has their weighted sum", async () => {
  const decoder = readTensors(fixture("saes", "topk", "sae_weights.safetensors")).W_dec;
  const analyser = await open({
    ...TINY,
    probes: [tinyProbe({ input: "features", features: [3, 9], weights: [2, -1] })],
  });
  expect([...(await computeUnitVector({ feature: 3 }, analyser))]).toEqual(unit(decoder[3]));
  expect([...(await computeUnitVector({ probe: "tiny" }, analyser))]).toEqual(
    unit(decoder[3].map((value, at) => 2 * value - decoder[9][at])),
  );
  await expect(computeUnitVector({ feature: 64 }, analyser)).rejects.toThrow("its features are 0 to 63");
});

test("a strength is a share of the median length of transformers' activations", async () => {
  const { facts, tensors } = expected("llama");
  const lengths = tensors[0].slice(1, 22).map((row) => Math.hypot(...row));
  const analyser = await getAnalyser();
  const { text } = await (await analyser.lens.tokenizer()).decode(facts[0].ids.slice(0, 22));
  const [, steered] = await writeOn(
    [{ role: "text", text: text.toWellFormed(), tokenIds: facts[0].ids.slice(0, 22) }],
    { direction: { probe: "tiny" } },
  );
  expect(steered.row.added_length / lengths.sort((a, b) => a - b)[10]).toBeCloseTo(0.5, 4);
});

test("a probe steers as its weights do in a forward hook, and the rows are read as the tokens that were drawn", async () => {
  const {
    trace,
    prompt,
    reply,
    steered: [reference],
  } = ANSWERS.models.llama;
  const direction = { probe: "tiny" };
  const [, { row: atOne }] = await writeOn(toTurns(trace), { direction, strength: 1 });
  const strength = (reference.length * Math.hypot(...weights(32))) / atOne.added_length;
  const written = await writeOn(toTurns(trace), { direction, strength });
  expect(written.map(({ row }) => row)).toMatchObject([
    { id: "7:0:unsteered", label: "unsteered", token_ids: [...prompt, ...reply] },
    { id: "7:0:steered", label: "steered", token_ids: [...prompt, ...reference.reply], steering: "probe tiny" },
  ]);
  for (const { row, text } of written) {
    const [{ turns }] = tracesOfRow(JSON.parse(JSON.stringify(row)), 0, {});
    expect(turns.at(-1)).toMatchObject({ role: "assistant", text });
    const { input } = await (await getAnalyser()).analyse(turns, { priority: "batch" });
    expect(input.tokens.map(({ id }) => id)).toEqual(row.token_ids);
  }
});

test("a reply that was cut off goes on as if it had not been", async () => {
  const { trace, prompt, reply } = ANSWERS.models.llama;
  const [{ row }] = await writeOn(toTurns(trace), { maxTokens: 6 });
  const [rest] = await writeOn(tracesOfRow(row, 0, {})[0].turns, { maxTokens: 10 });
  expect([row.end, rest.row.token_ids]).toEqual(["limit", [...prompt, ...reply]]);
});
