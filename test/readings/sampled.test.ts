/** Traces that say how they were fed: bare texts with tags, rendered chats, and token ids. */
import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { Tokenizer } from "tokenizers";
import { describe, expect, test } from "vitest";
import { tokenize } from "../../src/readings/tokens";
import { fixture } from "../support/files";
import { open, TINY, TINY_HOOK, TINY_MODEL, toTurns } from "../support/lens";
import { readOneTrace } from "../support/traces";

const analyser = await open(TINY);
const fed = async (row, lens = analyser.lens) => tokenize((await readOneTrace(row)).turns, lens);
const getIds = ({ tokens }) => tokens.map(({ id }) => id);
const textIn = ({ text, tokens }, role) =>
  [...new Set(tokens.filter(({ place }) => place?.role === role).map(({ span }) => `${span.start} ${span.end}`))]
    .map((ends) => text.slice(...ends.split(" ")))
    .join("");

/** Hugging Face's library, as it comes. */
function buildReference(model) {
  const tokenizer = Tokenizer.fromString(readFileSync(path.join(model, "tokenizer.json"), "utf8"));
  return async (text) => (await tokenizer.encode(text, null, { addSpecialTokens: false })).getIds();
}
const encode = buildReference(TINY_MODEL);

test.each(["<think>So.</think>\n\nYes.", "<SCRATCHPAD_REASONING>\nAll of it", "Well</think>the end"])(
  "tags change no token of %j",
  async (text) => {
    expect(getIds(await fed({ text }))).toEqual(getIds(await tokenize(toTurns(text), analyser.lens)));
    const messages = [
      { role: "user", content: "Why?" },
      { role: "assistant", content: text },
    ];
    const input = await fed({ messages });
    expect(getIds(input)).toEqual(getIds(await tokenize(toTurns(messages), analyser.lens)));
    expect(textIn(input, "reasoning")).not.toBe("");
  },
);

describe("a rendered text", () => {
  test("of the lens's own kind is fed as it is", async () => {
    const text = "<|im_start|>user\nWhy?<|im_end|>\n\n<|im_start|>assistant\n<think>So.</think> Yes";
    const input = await fed({ text });
    expect([input.text, getIds(input), input.foreign]).toEqual([text, await encode(text), undefined]);
    expect(["user", "reasoning", "assistant"].map((role) => textIn(input, role).trim())).toEqual([
      "Why?",
      expect.stringContaining("So."),
      expect.stringMatching(/es$/),
    ]);
  });

  test("of another kind goes through the lens's template, with a notice", async () => {
    const { turns } = await readOneTrace({ text: "<start_of_turn>user\nWhy?<end_of_turn>\n<start_of_turn>model\nSo." });
    const { input, notices } = await analyser.analyse(turns, { priority: "batch" });
    expect(input.text).toBe("<|im_start|>user\nWhy?<|im_end|>\n<|im_start|>assistant\nSo.<|im_end|>\n");
    expect(notices).toContainEqual({ kind: "foreign", message: expect.stringContaining("turn markers") });
  });
});

describe("token ids", () => {
  const PROMPT = "<|im_start|>user\nassistant<|im_end|>\n<|im_start|>assistant\n";
  /** No encoder would cut a text so. */
  const letterByLetter = async (text, encoder = encode) => (await Promise.all(Array.from(text, encoder))).flat();

  test("are fed as they are, and only the turns are placed", async () => {
    const [prompt, reply] = [
      await encode(PROMPT),
      [...(await letterByLetter("the 😀 end")), ...(await encode("<|im_end|>"))],
    ];
    const row = { prompt: "assistant", completion: "the 😀 end" };
    for (const ids of [{ token_ids: [...prompt, ...reply] }, { prompt_token_ids: prompt, token_ids: reply }]) {
      const input = await fed({ ...row, ...ids });
      expect([getIds(input), input.text]).toEqual([[...prompt, ...reply], `${PROMPT}the 😀 end<|im_end|>`]);
      expect(textIn(input, "assistant")).toBe("the 😀 end");
      expect(input.tokens.find(({ place }) => place).span.start).toBe("<|im_start|>user\n".length);
    }
  });

  test("are part of the cache's key", async () => {
    const read = async (row) =>
      (await analyser.analyse((await readOneTrace(row)).turns, { priority: "batch" })).rows.length;
    expect([
      await read({ text: "the the the" }),
      await read({ text: "the the the", token_ids: await letterByLetter("the the the") }),
    ]).toEqual([(await encode("the the the")).length, 11]);
  });

  test.each([
    ["another tokenizer's", async () => (await encode("the end")).map((id) => id + 1)],
    ["past the vocabulary", async () => [999_999]],
    ["of a part only", () => encode("the")],
  ])("that are %s are not fed, and that is said", async (_, encodeIds) => {
    const input = await fed({ text: "the end", token_ids: await encodeIds() });
    expect([getIds(input), input.foreign]).toEqual([await encode("the end"), "token ids"]);
  });

  test.each(["llama", "mistral", "gemma2"])("of %s spell any text back, with spans that cover it", async (name) => {
    const model = fixture("models", name);
    const { lens } = await open({ model, hook: TINY_HOOK });
    const words = fc.array(fc.constantFrom("the", " ", "\n", "é", "😀", "語", "a", "."), { maxLength: 20 });
    await fc.assert(
      fc.asyncProperty(words, async (parts) => {
        const text = `So${parts.join("")}.`;
        const ids = await buildReference(model)(text);
        const input = await fed({ text, token_ids: ids }, lens);
        expect([getIds(input), input.foreign, textIn(input, "text").trimStart()]).toEqual([ids, undefined, text]);
      }),
      { seed: 5, numRuns: 20 },
    );
  });
});
