/** Whatever another library writes, the readers give back. */
import { gzipSync } from "node:zlib";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { splitReasoning } from "../../src/traces/shapes/reasoning-tags";
import { parseRenderedChat } from "../../src/traces/shapes/rendered";
import { jsonLines } from "../support/files";
import { read, spoken } from "../support/traces";

const RUNS = { seed: 5, numRuns: 60 };
const PIECES = [..."\"'\\,;\t|\n{}[]:#/* é😀\u2028\uFEFF", "NaN", "null", "12345678901234567890", "text", "word"];
const pieced = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));
/** Some are longer than the stretch that a reader holds at once. */
const text = fc
  .tuple(pieced(PIECES), fc.constantFrom(1, 1, 1, 1, 1, 1, 1, 9000))
  .map(([part, times]) => `x${part.repeat(times)}`);
const rows = fc
  .array(fc.record({ text, label: fc.constantFrom("aligned", "a, b", null) }), { minLength: 1, maxLength: 6 })
  .map((list) => list.map((row, index) => ({ id: `r${index}`, ...row })));

const columns = (list) =>
  Object.fromEntries(["id", "text", "label"].map((name) => [name, { ...list.map((row) => row[name]) }]));
const table = (delimiter, record_delimiter) => (list) =>
  stringify(list, { header: true, delimiter, record_delimiter, quoted_match: /\n/ });
const saved = fc.constantFrom(
  (content) => Buffer.from(content),
  (content) => Buffer.from(`\uFEFF${content}`),
  (content) => Buffer.from(`\uFEFF${content}`, "utf16le"),
  (content) => gzipSync(content),
);

test.each([
  ["a.json", "an array", (list) => JSON.stringify(list)],
  ["a.json", "rows under a key", (list) => JSON.stringify({ about: { n: [1] }, rows: list }, null, "\t")],
  ["a.json", "columns", (list) => JSON.stringify(columns(list))],
  ["a.jsonl", "lines", (list) => jsonLines(...list)],
  ["a.csv", "commas", table(",", "\n")],
  ["a.csv", "semicolons", table(";", "\r\n")],
  ["a.tsv", "tabs", table("\t", "\n")],
])("%s as %s, in any encoding", (name, _, write) =>
  fc.assert(
    fc.asyncProperty(rows, saved, async (list, save) => {
      const { traces, problems } = await read(name, save(write(list)));
      expect(problems).toEqual([]);
      expect(traces.map(({ id, turns, label }) => ({ id, text: turns[0].text, label }))).toEqual(list);
    }),
    { ...RUNS, numRuns: 25 },
  ),
);

test.each([
  ["a.json", (list) => JSON.stringify(list, null, 1)],
  ["a.jsonl", (list) => jsonLines(...list)],
])("%s that is cut anywhere gives only whole rows, and says that it is cut", (name, write) =>
  fc.assert(
    fc.asyncProperty(rows, fc.nat(), async (list, cut) => {
      const whole = Buffer.from(write([{ id: "first", text: "x" }, ...list]));
      const part = whole.subarray(0, 45 + (cut % (whole.length - 46)));
      const { traces, problems } = await read(name, part);
      expect(traces.slice(1).map(({ turns }) => turns[0].text)).toEqual(
        list.slice(0, traces.length - 1).map((row) => row.text),
      );
      const endsWithRow = name === "a.jsonl" && [part.at(-1), whole[part.length]].includes(0x0a);
      expect(problems.length).toBe(endsWithRow ? 0 : 1);
    }),
    RUNS,
  ),
);

const chat = fc.array(fc.tuple(pieced(PIECES), pieced(PIECES)), { minLength: 1, maxLength: 3 }).map((pairs) =>
  pairs.flatMap(([asked, said]) => [
    { role: "user", content: `a${asked}.` },
    { role: "assistant", content: `b${said}.` },
  ]),
);
const asText = (lay) => (messages) => ({
  text: messages.map(({ role, content }) => lay(role === "user", content)).join(""),
});

test.each([
  ["messages", (messages) => ({ messages })],
  [
    "blocks",
    (messages) => ({
      messages: messages.map(({ role, content }) => ({ role, content: [{ type: "text", text: content }] })),
    }),
  ],
  [
    "ShareGPT",
    (messages) => ({
      conversations: messages.map(({ role, content }) => ({ from: role === "user" ? "human" : "gpt", value: content })),
    }),
  ],
  ["Human: and Assistant:", asText((isUser, content) => `\n\n${isUser ? "Human" : "Assistant"}: ${content}`)],
  ["ChatML", asText((isUser, content) => `<|im_start|>${isUser ? "user" : "assistant"}\n${content}<|im_end|>\n`)],
  [
    "Llama 3",
    asText(
      (isUser, content) =>
        `<|start_header_id|>${isUser ? "user" : "assistant"}<|end_header_id|>\n\n${content}<|eot_id|>`,
    ),
  ],
  ["Gemma", asText((isUser, content) => `<start_of_turn>${isUser ? "user" : "model"}\n${content}<end_of_turn>\n`)],
])("a chat as %s", (_, buildRow) =>
  fc.assert(
    fc.asyncProperty(fc.array(chat, { minLength: 1 }), async (chats) => {
      const { traces } = await read("a.json", chats.map(buildRow));
      expect(traces.map(spoken)).toEqual(
        chats.map((messages) => messages.map(({ role, content }) => `${role}: ${content}`)),
      );
    }),
    { ...RUNS, numRuns: 15 },
  ),
);

test("cutting at tags and markers loses and adds no character", () =>
  fc.assert(
    fc.property(
      pieced(["<think>", "</think>", "<scratchpad>", "<|im_start|>assistant\n", "<|im_end|>", "\n", " ", "a"]),
      (body) => {
        const joined = (turns) => turns.map(({ before = "", text: own, after = "" }) => before + own + after).join("");
        expect(joined(splitReasoning({ role: "text", text: body }))).toBe(body);
        expect(joined(parseRenderedChat(`<|im_start|>user\n${body}`))).toBe(`<|im_start|>user\n${body}`);
      },
    ),
    { ...RUNS, numRuns: 500 },
  ));
