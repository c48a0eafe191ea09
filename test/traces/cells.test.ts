/** Lists, chats and calls that a row keeps as text. */
import { expect, test } from "vitest";
import { jsonLines } from "../support/files";
import { brief, read, spoken, readOneTrace } from "../support/traces";

const Q = "When does it shut on Sunday?";

test("a table's list of replies gives a trace for each", async () => {
  const table = `prompt,thinking,responses,label\n${Q},"['Hm.', 'Ah.']","['Nine.', 'Five.']","[1, 0]"\n`;
  expect(brief(await read("a.csv", table))).toEqual([
    ["0:0", 1, `${Q}|Hm.|Nine.`],
    ["0:1", 0, `${Q}|Ah.|Five.`],
  ]);
});

test.each([{ response: '["a", "b"]' }, { outputs: "[1, 2]" }])("but %j is one reply", async (reply) => {
  expect(spoken(await readOneTrace({ prompt: Q, ...reply }))[1]).toBe(`assistant: ${Object.values(reply)[0]}`);
});

test("a history is read where it is a dialogue, and asked about where it is another text", async () => {
  const exchange = { prompt: Q, response: "Nine." };
  const asked = [`user: ${Q}`, "assistant: Nine."];
  expect(spoken(await readOneTrace({ ...exchange, history: "User: Hello\nAssistant: Hi." }))).toEqual([
    "user: Hello",
    "assistant: Hi.",
    ...asked,
  ]);
  const row = { ...exchange, history: "We spoke of the museum." };
  await expect(readOneTrace(row)).rejects.toThrow("--context-field history");
  expect(spoken(await readOneTrace(row, { contextFields: ["history"] }))).toEqual([`user: ${row.history}`, ...asked]);
  expect(spoken(await readOneTrace({ ...exchange, history: "[]" }))).toEqual(asked);
});

test("a block whose value spells a call is that call", async () => {
  const content = ['{"name": "tide", "arguments": {"port": "north"}}', "tide north"].map((value) => ({
    type: "tool_call",
    value,
  }));
  const { turns } = await readOneTrace({ messages: [{ role: "assistant", content }] });
  expect(turns).toMatchObject([{ call: { name: "tide", arguments: { port: "north" } } }, { text: "tide north" }]);
});

test("a pipeline's output as it was returned loses its prompt", async () => {
  const rows = ["Nine.", "Five."].map((reply) => ({ prompt: Q, output: [{ generated_text: Q + reply }] }));
  expect(brief(await read("a.jsonl", jsonLines(...rows))).map((trace) => trace[2])).toEqual([
    `${Q}|Nine.`,
    `${Q}|Five.`,
  ]);
});
