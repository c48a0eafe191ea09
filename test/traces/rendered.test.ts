import fc from "fast-check";
import { expect, test } from "vitest";
import { MARKER, parseRenderedChat } from "../../src/traces/shapes/rendered";
import { fixture } from "../support/files";
import { readPath, spoken, readOneTrace } from "../support/traces";

const asWritten = (turns) => turns.map(({ before, text, after = "" }) => `${before}${text}${after}`).join("");
const CHAT = ["system: s", "user: a", "assistant: b", "user: c", "assistant: d"];
const HARMONY = "<|start|>user<|message|>a<|end|><|start|>assistant";

test("a prompt in DeepSeek's or Mistral's layout runs on into its completion", async () => {
  expect((await readPath(fixture("logs", "rendered-prompt.jsonl"))).traces.map(spoken)).toEqual([
    ["user: Is 15 prime?", "reasoning: <think>\nFive goes into it.\n</think>\n\n", "assistant: No."],
    ["user: Name a fish.", "assistant: Cod."],
  ]);
});

test.each([
  [
    "DeepSeek",
    "<｜begin▁of▁sentence｜>s<｜User｜>a<｜Assistant｜>b<｜end▁of▁sentence｜><｜User｜>c<｜Assistant｜>",
    "d<｜end▁of▁sentence｜>",
  ],
  ["DeepSeek without its BOS", "s<｜User｜>a<｜Assistant｜>b<｜User｜>c<｜Assistant｜>", "d"],
  ["Llama 2", "<s>[INST] <<SYS>>\ns\n<</SYS>>\n\na [/INST] b </s><s>[INST] c [/INST]", " d </s>"],
  ["Mistral", "<s>[SYSTEM_PROMPT]s[/SYSTEM_PROMPT][INST]a[/INST]b</s>[INST]c[/INST]", "d</s>"],
  [
    "Phi-3",
    "<|system|>\ns<|end|>\n<|user|>\na<|end|>\n<|assistant|>\nb<|end|>\n<|user|>\nc<|end|>\n<|assistant|>\n",
    "d",
  ],
  [
    "harmony",
    `<|start|>developer<|message|>s<|end|>${HARMONY}<|channel|>final<|message|>b<|end|><|start|>user<|message|>c<|end|><|start|>assistant`,
    "<|channel|>final<|message|>d<|return|>",
  ],
])("%s gives the turns, and keeps the markers beside them", async (_, prompt, completion) => {
  for (const row of [{ prompt, completion }, { text: prompt + completion }]) {
    const trace = await readOneTrace(row);
    expect([spoken(trace), asWritten(trace.turns)]).toEqual([CHAT, prompt + completion]);
  }
});

test.each([
  [
    `${HARMONY}<|channel|>analysis<|message|>r<|end|><|start|>assistant<|channel|>commentary to=functions.f <|constrain|>json<|message|>{}<|call|><|start|>functions.f to=assistant<|channel|>commentary<|message|>x<|end|><|start|>assistant<|channel|>final<|message|>b`,
    ["user: a", "reasoning: r", "assistant: functions.f", "assistant: {}", "tool: x", "assistant: b"],
  ],
  [
    "<｜User｜>a<｜Assistant｜><｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜><｜tool▁output▁begin｜>x<｜tool▁output▁end｜>b",
    ["user: a", "assistant: f", "assistant: {}", "tool: x", "assistant: b"],
  ],
  [
    "[INST]a[/INST][THINK]r[/THINK][TOOL_CALLS]f[ARGS]{}</s>[TOOL_RESULTS]x[/TOOL_RESULTS]<s>b</s> is struck",
    ["user: a", "reasoning: r", "assistant: f", "assistant: {}", "tool: x", "assistant: <s>b</s> is struck"],
  ],
])("a call is the assistant's, and its result is not: %#", async (text, turns) => {
  expect(spoken(await readOneTrace({ text }))).toEqual(turns);
});

test.each([
  "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>b<|return|>",
  "analysisHm.assistantfinalb",
])("a reply in harmony's channels is split, after any prompt: %s", async (reply) => {
  const messages = [
    { role: "user", content: "a" },
    { role: "assistant", content: reply },
  ];
  for (const row of [{ prompt: "a", completion: reply }, { prompt: HARMONY, completion: reply }, { messages }])
    expect((await readOneTrace(row)).turns).toMatchObject([
      { role: "user", text: "a" },
      { role: "reasoning", text: "Hm.", fromField: true },
      { role: "assistant", text: "b", continues: true },
    ]);
});

test("a text that is a reply in harmony's channels is fed as it is", async () => {
  const text = "<|channel|>analysis<|message|>r<|end|><|start|>assistant<|channel|>final<|message|>b";
  const trace = await readOneTrace({ text });
  expect([spoken(trace), asWritten(trace.turns)]).toEqual([["reasoning: r", "assistant: b"], text]);
});

test("a reply that has lost its markers is not fed as it is", async () => {
  const { turns } = await readOneTrace({ prompt: HARMONY, completion: "analysisHm.assistantfinalb" });
  expect(turns.at(-1)?.before).toBeUndefined();
});

test.each([
  ["ChatML", "system\ns\nuser\na\nassistant\nb\nuser\nc\nassistant\n", "d", CHAT],
  ["Llama 3", "system\n\nsuser\n\naassistant\n\nbuser\n\ncassistant\n\n", "d", CHAT],
  ["Gemma", "user\na\nmodel\n", "b", ["user: a", "assistant: b"]],
  ["a rollout of several turns", "system\ns\nuser\na\nassistant\n", "b\nuser\nc\nassistant\nd", CHAT],
  ["a reply with a role's name on a line", "user\na\nassistant\n", "b\nuser\nc", ["user: a", "assistant: b\nuser\nc"]],
])("verl's dump of %s", async (_, input, output, turns) => {
  expect(spoken(await readOneTrace({ input, output, gts: "42", score: 1, step: 3 }))).toEqual(turns);
});

test.each([
  "Wrap it in [INST] and [/INST].",
  "The token `<｜User｜>` opens a turn.",
  "user\nname\npassword",
  "[INST] is a tag.",
])("a text that only speaks of markers stays bare: %s", async (text) =>
  expect(spoken(await readOneTrace({ text }))).toEqual([`text: ${text}`]),
);

test("Mistral's markers are among those that a tokenizer has to have", () => {
  expect("<s>[INST] [/INST]".match(MARKER)).toEqual(["<s>", "[INST]", "[/INST]"]);
});

test.each([
  ["<｜User｜>a", ["<｜User｜>", "<｜Assistant｜>", "<｜tool▁sep｜>", "<think>", "</think>"]],
  ["[INST]a[/INST]", ["[INST]", "[/INST]", "</s>", "<<SYS>>", "[THINK]", "<think>"]],
  ["<|start|>user<|message|>a", ["<|start|>assistant", "<|message|>", "<|channel|>analysis", " to=f", "<|end|>"]],
])("cutting a text that starts with %s loses and adds no character", (start, pieces) =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces, " ", "\n", "b")), (rest) => {
      const text = start + rest.join("");
      const turns = parseRenderedChat(text) ?? [];
      fc.pre(turns.every(({ before }) => before !== undefined));
      expect(asWritten(turns)).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  ),
);
