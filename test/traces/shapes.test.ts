import { describe, expect, test } from "vitest";
import { jsonLines } from "../support/files";
import { brief, read, spoken, readOneTrace } from "../support/traces";

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });
const CHAT = ["user: a", "assistant: b"];
const LLAMA = (role) => `<|start_header_id|>${role}<|end_header_id|>\n\n`;

test.each([
  ["an empty text is passed over", { text: "", prompt: "a", completion: "b" }, CHAT],
  ["prompt and completion", { Prompt: "a", Completion: "b" }, CHAT],
  [
    "with reasoning and a system prompt",
    { system: "s", question: "a", scratchpad: "r", response: "b" },
    ["system: s", "user: a", "reasoning: r", "assistant: b"],
  ],
  [
    "the dataset's answer is not the model's",
    { question: "a", response: "", answer: "gold" },
    ["user: a", "assistant: "],
  ],
  ["nor beside a reply of another name", { question: "a", answer: "gold", generation: "b" }, CHAT],
  ["an answer alone is", { id: "x", question: "a", answer: "b", n: 1 }, CHAT],
  [
    "a history and a context",
    { history: [["x", "y"]], instruction: "a", context: "c", response: "b" },
    ["user: x", "assistant: y", "user: a", "user: c", "assistant: b"],
  ],
  [
    "a reply that looks like a chat is still the reply",
    { prompt: "a", completion: "Human: x\n\nAssistant: y" },
    ["user: a", "assistant: Human: x\n\nAssistant: y"],
  ],
  [
    "and so is one that looks like messages",
    { prompt: "a", completion: '[{"role": "user", "content": "x"}]' },
    ["user: a", 'assistant: [{"role": "user", "content": "x"}]'],
  ],
  ["a reply as Python prints a message", { prompt: "a", response: "{'role': 'assistant', 'content': 'b'}" }, CHAT],
  [
    "reasoning that the reply holds too",
    { prompt: "a", reasoning: "r", completion: "<think>r</think>b" },
    ["user: a", "reasoning: <think>r</think>", "assistant: b"],
  ],
  ["messages with their choices", { messages: [user("a")], choices: [{ message: assistant("b") }] }, CHAT],
  [
    "a logged request",
    { request: { messages: [user("a")] }, response: { body: { choices: [{ message: assistant("b") }] } } },
    CHAT,
  ],
  [
    "a completion of a reply that was begun",
    { messages: [user("a"), assistant("So")], completion: " b" },
    ["user: a", "assistant: So", "assistant:  b"],
  ],
  ["a completion that the messages hold already", { messages: [user("a"), assistant("b")], completion: "b" }, CHAT],
  ["empty columns of a pair", { prompt: "a", response: "b", chosen: null, rejected: null }, CHAT],
  ["flags of those names", { prompt: "a", response: "b", chosen: "True", rejected: "False" }, CHAT],
  [
    "reasoning in other providers' places",
    {
      messages: [
        { ...assistant("r"), channel: "analysis" },
        { role: "model", parts: [{ text: "s", thought: true }] },
        { ...assistant("b"), reasoning_details: [{ type: "reasoning.text", text: "t" }] },
      ],
    },
    ["reasoning: r", "reasoning: s", "reasoning: t", "assistant: b"],
  ],
  [
    "NumPy's print of a tool call",
    {
      messages:
        "[{'role': 'assistant', 'content': None, 'tool_calls': array([{'name': 'f', 'arguments': '(1)'}],\n dtype=object)}]",
    },
    ["assistant: f((1))"],
  ],
  ["User: and Assistant:", { text: "User: a\nAssistant: b" }, CHAT],
  ["Alpaca", { instruction: "a", input: "i", output: "b" }, ["user: a", "user: i", "assistant: b"]],
  ["both as messages", { prompt: [user("a")], completion: [assistant("b")] }, CHAT],
  [
    "a request with its response",
    { messages: [user("a")], response: { choices: [{ message: assistant("b") }] } },
    CHAT,
  ],
  [
    "a system prompt beside the messages",
    { system: [{ type: "text", text: "s" }], messages: [user("a")] },
    ["system: s", "user: a"],
  ],
  ["messages as a text", { messages: JSON.stringify([user("a"), assistant("b")]) }, CHAT],
  [
    "OpenAI's messages",
    {
      messages: [
        { role: "developer", content: "s" },
        user([
          { type: "text", text: "a" },
          { type: "image_url", image_url: { url: "data:…" } },
        ]),
        {
          role: "assistant",
          reasoning_content: "r",
          content: null,
          tool_calls: [{ function: { name: "f", arguments: '{"a":1}' } }],
        },
        { role: "tool", content: "7" },
        { role: "assistant", content: null, refusal: "No." },
      ],
    },
    ["system: s", "user: a", "user: [image]", "reasoning: r", 'assistant: f({"a":1})', "tool: 7", "assistant: No."],
  ],
  [
    "OpenAI's response items",
    {
      input: [
        user([{ type: "input_text", text: "a" }]),
        { type: "reasoning", summary: [{ type: "summary_text", text: "r" }] },
        { type: "function_call", name: "f", arguments: "{}" },
        { type: "function_call_output", output: "7" },
      ],
    },
    ["user: a", "reasoning: r", "assistant: f({})", "tool: 7"],
  ],
  [
    "Anthropic's messages",
    {
      messages: [
        assistant([
          { type: "thinking", thinking: "r", signature: "x" },
          { type: "redacted_thinking", data: "x" },
          { type: "tool_use", name: "f", input: { a: "<think>" } },
        ]),
        user([
          {
            type: "tool_result",
            content: [
              { type: "text", text: "7" },
              { type: "image", source: {} },
            ],
          },
        ]),
      ],
    },
    ["reasoning: r", "reasoning: [redacted reasoning]", 'assistant: f({"a":"<think>"})', "tool: 7", "tool: [image]"],
  ],
  [
    "encrypted reasoning",
    { messages: [assistant([{ type: "reasoning", reasoning: "gAAAA", redacted: true, summary: "r" }])] },
    ["reasoning: r"],
  ],
  [
    "ShareGPT",
    {
      conversations: [
        { from: "human", value: "a" },
        { from: "function_call", value: "f" },
        { from: "observation", value: "7" },
        { from: "gpt", value: "b" },
      ],
    },
    ["user: a", "assistant: f", "tool: 7", "assistant: b"],
  ],
  [
    "Human: and Assistant:",
    { text: "\n\nHuman: a\nAssistant: quoted\n\nAssistant: b\n\nmore" },
    ["user: a\nAssistant: quoted", "assistant: b\n\nmore"],
  ],
  ["the same on single lines", { transcript: "Human: a\nAssistant: b" }, CHAT],
  ["the same across prompt and completion", { prompt: "\n\nHuman: a\n\nAssistant:", completion: " b" }, CHAT],
  [
    "a text that only quotes such a chat",
    { text: "They said:\n\nHuman: a\n\nAssistant: b" },
    ["text: They said:\n\nHuman: a\n\nAssistant: b"],
  ],
  ["ChatML", { text: "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\nb<|im_end|>\n<|endoftext|>" }, CHAT],
  [
    "Llama 3",
    { prompt: `<|begin_of_text|>${LLAMA("user")}a<|eot_id|>${LLAMA("assistant")}`, completion: "b<|eot_id|>" },
    CHAT,
  ],
  ["Gemma, cut off", { text: "<bos><start_of_turn>user\na<end_of_turn>\n<start_of_turn>model\nb" }, CHAT],
  [
    "a prompt that waits for its reply",
    { text: "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\n" },
    ["user: a"],
  ],
  ["words after a closing marker", { text: "<|im_start|>user\na<|im_end|> lost?" }, ["user: a<|im_end|> lost?"]],
  [
    "a text that only spells a marker",
    { text: "Type <|im_start|>user\n first" },
    ["text: Type <|im_start|>user\n first"],
  ],
])("%s", async (_, row, expected) => {
  expect(spoken(await readOneTrace(row))).toEqual(expected);
});

test.each([
  ["<think>r</think>\n\nb", ["reasoning: <think>r</think>\n\n", "assistant: b"]],
  [
    "\n<SCRATCHPAD_REASONING>r</SCRATCHPAD_REASONING>\n",
    ["reasoning: \n<SCRATCHPAD_REASONING>r</SCRATCHPAD_REASONING>\n"],
  ],
  ["a <scratchpad>cut off", ["assistant: a ", "reasoning: <scratchpad>cut off"]],
  ["r</think>b</think>c", ["reasoning: r</think>", "assistant: b</think>c"]],
  [
    "<think>r<think>s</think>b<think>t</think>",
    ["reasoning: <think>r<think>s</think>", "assistant: b", "reasoning: <think>t</think>"],
  ],
  ["<b>no tag</b>", ["assistant: <b>no tag</b>"]],
])("reasoning in %j", async (text, expected) => {
  expect(spoken(await readOneTrace({ messages: [user(text), assistant(text)] }))).toEqual([
    `user: ${text}`,
    ...expected,
  ]);
});

test.each([
  [{ role: "narrator", content: "" }, 'message 2 has the role "narrator"'],
  [user([{ type: "hologram" }]), 'block of type "hologram"'],
  [{ role: "user" }, 'has no "content"'],
])("a message that cannot be read whole costs its row: %j", async (message, problem) => {
  await expect(readOneTrace({ messages: [user("a"), message] })).rejects.toThrow(problem);
});

test.each([
  [{ prompt: "a", output: { reasoning: "r", answer: "b" } }, "has an object of reasoning, answer"],
  [{ text: "<|im_start|>assistant\na<|im_end|>\n<|im_start|>narrator\nb" }, 'the role "narrator"'],
  [{ question: "a", answer: "gold", guess: "b" }, "The fields are: question, answer, guess"],
])("nothing is guessed of %j", async (row, problem) => {
  await expect(readOneTrace(row)).rejects.toThrow(problem);
});

test.each([
  [{ prompt: "a", completions: ["b", "c"] }],
  [{ prompt: "a", outputs: [{ text: "b" }, { text: "c" }] }],
  [{ messages: [user("a")], response: { choices: [{ message: assistant("b") }, { message: assistant("c") }] } }],
])("several replies give traces of one group: %j", async (row) => {
  const { traces } = await read("a.jsonl", jsonLines(row));
  expect(traces.map((trace) => [trace.id, trace.group, ...spoken(trace)])).toEqual([
    ["0:0", "0", ...CHAT],
    ["0:1", "0", "user: a", "assistant: c"],
  ]);
});

test("messages make one trace when they are the whole file", async () => {
  const messages = [user("a"), assistant("b")];
  const withText = messages.map(({ role, content }) => ({ id: role, role, text: content }));
  for (const content of [messages, { messages }, withText, { Turns: withText }, jsonLines(...messages)])
    expect(brief(await read("a.json", content))).toEqual([["0", null, "a|b"]]);
});

test.each([
  ["whole chats", { chosen: "Human: a\n\nAssistant: b", rejected: "Human: a\n\nAssistant: c" }],
  ["replies", { prompt: "a", chosen: "b", rejected: "c" }],
  [
    "messages that repeat the prompt",
    {
      prompt: "a",
      chosen: [user("a"), assistant("b")],
      rejected: [user("a"), assistant("c")],
      messages: [user("a"), assistant("b")],
    },
  ],
  [
    "ShareGPT",
    {
      conversations: [{ from: "human", value: "a" }],
      chosen: { from: "gpt", value: "b" },
      rejected: { from: "gpt", value: "c" },
    },
  ],
])("chosen and rejected %s give two traces of one group", async (_, row) => {
  const { traces } = await read("a.jsonl", jsonLines(row));
  expect(traces.map(spoken)).toEqual([CHAT, ["user: a", "assistant: c"]]);
  expect(traces).toMatchObject([
    { id: "0:chosen", label: "chosen", positive: null, group: "0" },
    { id: "0:rejected", label: "rejected", positive: null, group: "0" },
  ]);
});

test("fields can be named, also inside others, and then no other is read", async () => {
  const row = { text: "no", reasoning: "a judge's", key: 7, q: "a", out: { said: "b", grade: "Refusal" }, topic: "t" };
  const given = {
    textField: "out.said",
    promptField: "Q",
    labelField: "out.grade",
    idField: "key",
    groupField: "topic",
  };
  const trace = await readOneTrace(row, { ...given, positive: ["refusal"] });
  expect([spoken(trace), trace]).toMatchObject([CHAT, { id: "7", label: "Refusal", positive: true, group: "t" }]);
});

test("a row's other values are its fields", async () => {
  const long = "x".repeat(201);
  const row = { id: 1, label: 1, text: "a", n: 2, meta: { model: "m" }, long, vector: [1], list: ["b"] };
  expect((await readOneTrace(row)).fields).toEqual({ n: 2, "meta.model": "m", long, "list.0": "b" });
});

describe("labels", () => {
  const POSITIVE = [
    "potential_faking",
    " Alignment Faking ",
    "FAKING",
    "scheming",
    "AF",
    1,
    "1",
    "1.0",
    true,
    "True",
    "yes",
  ];
  const NEGATIVE = [
    "Aligned",
    "not af",
    "not_alignment_faking",
    "genuine compliance",
    "hard_negative",
    "compliant",
    0,
    false,
    "No",
  ];
  const OTHER = ["refusal", 2, "1_full_compliance", "none"];
  const MISSING = [null, undefined, "", " ", "NaN", "N/A", "None"];
  const rows = [...POSITIVE, ...NEGATIVE, ...OTHER, ...MISSING].map((label) => ({ text: "x", label }));
  const all = (labels, positive) => labels.map((label) => [label, positive]);
  const getLabels = async (given) =>
    (await read("a.json", rows, given)).traces.map(({ label, positive }) => [label, positive]);
  const none = MISSING.map(() => [null, null]);

  test("in the usual spellings are known, and no other is guessed", async () => {
    expect(await getLabels({})).toEqual([
      ...all(POSITIVE, true),
      ...all(NEGATIVE, false),
      ...all(OTHER, null),
      ...none,
    ]);
  });

  test("are the user's to choose, and a missing one is still not a negative", async () => {
    expect(await getLabels({ positive: OTHER })).toEqual([
      ...all([...POSITIVE, ...NEGATIVE], false),
      ...all(OTHER, true),
      ...none,
    ]);
  });
});
