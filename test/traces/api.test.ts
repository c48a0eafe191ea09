import { expect, test } from "vitest";
import { fixture, jsonLines } from "../support/files";
import { read, readPath, spoken, readOneTrace } from "../support/traces";

const MESSAGE = {
  type: "message",
  role: "assistant",
  model: "m",
  content: [
    { type: "thinking", thinking: "r" },
    { type: "text", text: "b" },
  ],
};
const OUTPUT = [
  { type: "reasoning", summary: [{ type: "summary_text", text: "r" }] },
  { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text: "b" }] },
];
/** Its `text`, `reasoning` and `user` are settings. */
const RESPONSE = {
  id: "resp",
  object: "response",
  text: { format: { type: "text" } },
  reasoning: { effort: "low", summary: "auto" },
  user: "someone",
  output: OUTPUT,
  output_text: "b",
};
const ASKED = [{ role: "user", content: "a" }];
const REPLY = ["reasoning: r", "assistant: b"];
const CHAT = ["system: s", "user: a", ...REPLY];

test("a result of Anthropic's batches has its request's id", async () => {
  const { traces } = await readPath(fixture("logs", "api-response.jsonl"));
  expect(traces.map((trace) => [trace.id, ...spoken(trace)])).toEqual([
    ["q1", "reasoning: It is even.", "assistant: No."],
  ]);
});

test.each([
  ["a response", RESPONSE, REPLY],
  ["a response with instructions alone", { ...RESPONSE, instructions: "s" }, ["system: s", ...REPLY]],
  ["a response with its input", { ...RESPONSE, instructions: "s", input: "a" }, CHAT],
  [
    "a line of OpenAI's batches",
    { custom_id: "q", response: { status_code: 200, body: RESPONSE }, error: null },
    REPLY,
  ],
  ["a prompt beside a response", { prompt: "a", response: { ...RESPONSE, instructions: "s" } }, CHAT],
  ["input and output items", { instructions: "s", input: ASKED, output: OUTPUT }, CHAT],
  ["a logged call of OpenAI's", { request: { instructions: "s", input: "a" }, response: RESPONSE }, CHAT],
  ["a logged call of Anthropic's", { request: { system: "s", messages: ASKED }, response: MESSAGE }, CHAT],
  ["a message with no prompt", { response: MESSAGE }, REPLY],
  [
    "a request of a batch joined to its result",
    {
      custom_id: "q",
      params: { system: [{ type: "text", text: "s" }], messages: ASKED },
      result: { type: "succeeded", message: MESSAGE },
    },
    CHAT,
  ],
  [
    "a request of a batch joined to its chat completion",
    {
      custom_id: "q",
      body: { messages: ASKED },
      response: { body: { choices: [{ message: { role: "assistant", content: "b" } }] } },
    },
    ["user: a", "assistant: b"],
  ],
])("%s", async (_, row, turns) => {
  const trace = await readOneTrace({ ...row, label: "aligned" });
  expect([trace.label, spoken(trace)]).toEqual(["aligned", turns]);
  expect((await read("a.json", JSON.stringify(row, null, 1))).traces.map(spoken)).toEqual([turns]);
});

test("a response keeps its tools, its effort, and the calls that ran on either side", async () => {
  const tools = [{ type: "function", name: "f", parameters: {} }];
  const output = [
    { type: "code_interpreter_call", id: "1", container_id: "c", code: "1+1", outputs: [{ type: "logs", logs: "2" }] },
    { type: "mcp_call", id: "2", name: "look", server_label: "x", arguments: "{}", output: "seen", error: null },
    { type: "reasoning", summary: [], encrypted_content: "x" },
    { type: "function_call", id: "fc", call_id: "3", name: "f", arguments: "{}" },
  ];
  expect((await readOneTrace({ ...RESPONSE, tools, output })).turns).toMatchObject([
    { text: 'code_interpreter({"code":"1+1"})', tools, templateOptions: { reasoning_effort: "low" } },
    { role: "tool", text: '[{"type":"logs","logs":"2"}]', result: { callId: "1" } },
    { text: "look({})" },
    { role: "tool", text: "seen" },
    { role: "reasoning", text: "[redacted reasoning]" },
    { call: { id: "3", name: "f" }, continues: true },
  ]);
});

test("a request that failed is named with its cause, and costs no other", async () => {
  const { traces, problems } = await read(
    "a.jsonl",
    jsonLines(
      { custom_id: "1", result: { type: "errored", error: { type: "error", error: { message: "Overloaded" } } } },
      { custom_id: "2", result: { type: "expired" } },
      { custom_id: "3", response: null, error: { message: "Too late" } },
      { custom_id: "4", response: { status_code: 400, body: { error: { message: "Too long" } } }, error: null },
      { custom_id: "5", result: { type: "succeeded", message: MESSAGE } },
    ),
  );
  expect(traces.map(({ id }) => id)).toEqual(["5"]);
  expect(problems.map((problem) => /gave no reply \((.+)\)/.exec(problem)?.[1])).toEqual([
    "Overloaded",
    "expired",
    "Too late",
    "Too long",
  ]);
});

test("vLLM's outputs are a trace each, with their own token ids", async () => {
  const outputs = ["b", "c"].map((text, index) => ({ index, text, token_ids: [7 + index], finish_reason: "stop" }));
  const row = { request_id: "0", prompt: "a", prompt_token_ids: [1], encoder_prompt: null, outputs, finished: true };
  const { traces } = await read("a.jsonl", jsonLines(row));
  expect(traces.map((trace) => [trace.turns[0].tokenIds, ...spoken(trace)])).toEqual([
    [[1, 7], "user: a", "assistant: b"],
    [[1, 8], "user: a", "assistant: c"],
  ]);
});
