/** Arguments and definitions reach the template as Python reads them, and a trace's hashes do not depend on that. */
import { readFileSync } from "node:fs";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { layOutWith } from "../../scripts/templates/compare";
import { parseLooseJson } from "../../src/store/json";
import { keyOfTurns } from "../../src/traces/index/entries";
import { digestTurns, hashTrace, computeTextHash } from "../../src/traces/trace";
import { fixture, readJsonFile } from "../support/files";
import { read, readOneTrace } from "../support/traces";

const readFixture = (name) => readFileSync(fixture("templates", name), "utf8");
const ROW = /^{"id": "numbers".*/m.exec(readFixture("chats.jsonl"))[0];
const [, TOOLS, MESSAGES] = /"tools": (.*), "messages": (.*)}$/.exec(ROW);
const EXPECTED = readJsonFile(fixture("templates", "expected.json"))["think.jinja"].numbers.text;
const toCell = (text) => `"${text.replaceAll('"', '""')}"`;
const columnData = Object.entries({ tools: TOOLS, messages: MESSAGES }).map(([name, cell]) => ({ name, data: [cell] }));

test.each([
  ["labelled.jsonl", `{"label": 1.0, "note": "[007, 1.50]", "by": {"1": 2.0}, ${ROW.slice(1)}\n`],
  ["indented.json", `[\n${ROW.replaceAll("[2.0, 2, ", "[\n    2.0,\n    2,\n    ")}\n]`],
  ["tools-as-text.jsonl", `{"tools": ${JSON.stringify(TOOLS)}, "messages": ${MESSAGES}}\n`],
  ["cells.csv", `tools,messages\n${toCell(TOOLS)},${toCell(MESSAGES)}\n`],
  ["cells.parquet", Buffer.from(parquetWriteBuffer({ columnData }))],
])("%s gives transformers' text", async (name, content) => {
  const { traces } = await read(name, content);
  expect(layOutWith(readFixture("think.jinja"), traces[0].turns).text).toBe(EXPECTED);
});

test("a row that JavaScript wrote again is the same trace, with a reading of its own", async () => {
  const [spelt, plain] = [(await read("a.jsonl", `${ROW}\n`)).traces[0], await readOneTrace(parseLooseJson(ROW))];
  const listHashes = (trace) => [hashTrace(trace), computeTextHash(trace.turns), keyOfTurns(trace.turns)];
  expect(listHashes(spelt)).toEqual(listHashes(plain));
  expect(digestTurns(spelt.turns)).not.toBe(digestTurns(plain.turns));
  expect(keyOfTurns(spelt.turns.with(1, { ...spelt.turns[1], text: "plan_trip({})" }))).not.toBe(
    keyOfTurns(spelt.turns),
  );
});

test("calls that differ only in their spelling keep their own", async () => {
  const calls = ["1", "1.0", "1"].map((number) => `{"name": "f", "arguments": {"x": ${number}}}`);
  const { traces } = await read("a.jsonl", `{"messages": [{"role": "assistant", "tool_calls": [${calls.join()}]}]}\n`);
  expect(traces[0].turns.map(({ text }) => text)).toEqual(['f({"x":1})', 'f({"x":1.0})', 'f({"x":1})']);
});

test("the tools of a preference file's request are read", async () => {
  const reply = (content) => [{ role: "assistant", content }];
  const input = `{"tools": ${TOOLS}, "messages": [{"role": "user", "content": "Go."}]}`;
  const sides = JSON.stringify({ preferred_output: reply("Yes."), non_preferred_output: reply("No.") });
  const { traces } = await read("a.jsonl", `{"input": ${input}, ${sides.slice(1)}\n`);
  expect(traces.map(({ turns }) => turns[0].toolsJson)).toEqual(Array(2).fill(expect.stringContaining(":8.0")));
});
