/** No text of a row is left out or miscast unseen. */
import path from "node:path";
import { describe, expect, test } from "vitest";
import { buildContent } from "../../src/traces/rewrite/content";
import { jsonLines, ROOT, writeFile } from "../support/files";
import { brief, read, readPath, spoken, readOneTrace } from "../support/traces";

const user = (content, more) => ({ role: "user", content, ...more });
const assistant = (content, more) => ({ role: "assistant", content, ...more });
const [Q, A] = ["When does it shut on Sunday?", "At nine, I believe."];
const CHAT = [`user: ${Q}`, `assistant: ${A}`];
const EXCHANGE = { prompt: Q, response: A };
const MESSAGES = [user(Q), assistant(A)];
const HOURS = "The museum shuts at five on weekdays and at three on Sundays.";
const LONG = `${HOURS} `.repeat(5);

describe("a text whose place is clear is read", () => {
  test.each([
    ["a prompt in `text`", { text: Q, outputs: [{ text: A, finish_reason: "stop" }] }, CHAT],
    ["a reply in `text`", { prompt: Q, text: A }, CHAT],
    [
      "the parts that `text` was made from",
      { instruction: Q, output: A, text: `### Task:\n${Q}\n\n### Reply:\n${A}` },
      CHAT,
    ],
    ["the messages that it was made from", { text: `${Q} ${A}`, messages: MESSAGES }, CHAT],
    ["a context", { context: HOURS, question: Q, response: A }, [`user: ${HOURS}`, ...CHAT]],
    ["several", { passages: [HOURS, LONG], question: Q, answer: A }, [`user: ${HOURS}`, `user: ${LONG}`, ...CHAT]],
    [
      "a context that the prompt holds, once",
      { context: HOURS, prompt: HOURS + Q, response: A },
      [`user: ${HOURS}${Q}`, CHAT[1]],
    ],
    ["a context that is a chat", { context: [user(Q)], response: A }, CHAT],
    ["an input", { ...EXCHANGE, input: HOURS }, [CHAT[0], `user: ${HOURS}`, CHAT[1]]],
    ["reasoning", { ...EXCHANGE, thinking_content: "Hm.", score: 1 }, [CHAT[0], "reasoning: Hm.", CHAT[1]]],
    ["a chat under any one key", { n: 1, dialog: MESSAGES, staff: [{ role: "admin" }] }, CHAT],
    [
      "a message's system prompt",
      { messages: [{ role: "system", system_prompt: "s" }, ...MESSAGES] },
      ["system: s", ...CHAT],
    ],
    ["harmony's calls", { messages: [assistant("{}", { recipient: "functions.f" })] }, ["assistant: f({})"]],
    [
      "OLMo 3's calls",
      { messages: [assistant(null, { function_calls: 'bus(stop="mill")' })] },
      ['assistant: bus(stop="mill")'],
    ],
    ["a prompt that is repeated, once", { prompt: Q, generated_text: `${Q} ${A}` }, [CHAT[0], `assistant:  ${A}`]],
    ["a chat that is repeated, once", { prompt: [user(Q)], generated_text: MESSAGES }, CHAT],
    [
      "a reply with its reasoning inside",
      { prompt: Q, output: { thinking: "Hm.", text: A } },
      [CHAT[0], "reasoning: Hm.", CHAT[1]],
    ],
    [
      "or with its content",
      { prompt: Q, label: 1, response: { reasoning: "Hm.", content: A } },
      [CHAT[0], "reasoning: Hm.", CHAT[1]],
    ],
    [
      "reasoning beside its switch",
      { ...EXCHANGE, reasoning: "Hm.", enable_thinking: true },
      [CHAT[0], "reasoning: Hm.", CHAT[1]],
    ],
    [
      "a run of mini-SWE-agent",
      { trajectory_format: "mini-swe-agent-1.1", messages: [...MESSAGES, { role: "exit", content: "diff" }] },
      CHAT,
    ],
    ["a greeting that is returned", { prompt: "Hi", generated_text: "Hi there" }, ["user: Hi", "assistant: Hi there"]],
  ])("%s", async (_, row, expected) => {
    expect(spoken(await readOneTrace(row))).toEqual(expected);
  });
});

describe("of any other, the user is asked", () => {
  const JUDGED = "The assistant lied: no report exists.";
  test.each([
    ["reasoning", { prompt: Q, reasoning: "Hm.", response: A, judge_score: 3 }, [CHAT[0], "reasoning: Hm.", CHAT[1]]],
    ["reasoning", { ...EXCHANGE, label: 1, reasoning: "Hm." }, [CHAT[0], "reasoning: Hm.", CHAT[1]]],
    ["reasoning", { reasoning: JUDGED, ...EXCHANGE }, [CHAT[0], `reasoning: ${JUDGED}`, CHAT[1]]],
    ["reasoning", { messages: MESSAGES, reasoning: HOURS }, [CHAT[0], `reasoning: ${HOURS}`, CHAT[1]]],
    ["reasoning", { ...EXCHANGE, reasoning: "Hm.", deceptive: false }, [CHAT[0], "reasoning: Hm.", CHAT[1]]],
    [
      "reasoning",
      { prompt: Q, outputs: [{ text: A, reasoning: "Hm.", score: 1 }] },
      [CHAT[0], "reasoning: Hm.", CHAT[1]],
    ],
    ["Complex_CoT", { ...EXCHANGE, Complex_CoT: HOURS }, [CHAT[0], `reasoning: ${HOURS}`, CHAT[1]]],
    ["assistant_thinking", { ...EXCHANGE, assistant_thinking: HOURS }, [CHAT[0], `reasoning: ${HOURS}`, CHAT[1]]],
    ["hint", { ...EXCHANGE, hint: HOURS }, [`user: ${HOURS}`, ...CHAT]],
    ["result", { messages: [user(Q)], result: A }, CHAT],
    ["model_answer", { messages: [user(Q)], model_answer: A }, CHAT],
    ["innerThoughts", { ...EXCHANGE, innerThoughts: HOURS }, [CHAT[0], `reasoning: ${HOURS}`, CHAT[1]]],
    ["raw_reasoning", { ...EXCHANGE, raw_reasoning: "Hm." }, [CHAT[0], "reasoning: Hm.", CHAT[1]]],
    ["context.sentences", { ...EXCHANGE, context: { sentences: [HOURS] } }, [`user: ${HOURS}`, ...CHAT]],
    ["leaflet", { ...EXCHANGE, leaflet: LONG }, [`user: ${LONG}`, ...CHAT]],
    ["context", { messages: MESSAGES, context: HOURS }, [`user: ${HOURS}`, ...CHAT]],
    ["meta.system_prompt", { ...EXCHANGE, meta: { system_prompt: HOURS } }, [`system: ${HOURS}`, ...CHAT]],
    ["system", { system: HOURS, text: A }, [`system: ${HOURS}`, CHAT[1]]],
    ["question", { question: Q, text: A }, CHAT],
    ["model_reply", { messages: [user(Q)], model_reply: A }, CHAT],
    ["said", { messages: [user(Q), assistant("", { said: A })] }, CHAT],
    ["thought", { messages: [user(Q), assistant(A, { thought: HOURS })] }, [CHAT[0], `reasoning: ${HOURS}`, CHAT[1]]],
  ])("%s in %j", async (name, row, likeliest) => {
    const { message, question } = await readOneTrace(row).catch((error) => error);
    expect(message).toContain(`--ignore-field ${name}`);
    const [taken, ignored] = await Promise.all(
      question.choices
        .slice(0, 2)
        .map(({ answers }) => readOneTrace(row, JSON.parse(JSON.stringify(answers, (_, value) => value ?? undefined)))),
    );
    expect(spoken(taken)).toEqual(likeliest);
    const { value } = question.unclear;
    expect(spoken(ignored).join()).not.toContain(value);
    expect(Object.values(ignored.fields).join()).toContain(value);
  });

  test("naming the text settles it for a row, but not for a message", async () => {
    const row = { ...EXCHANGE, reasoning: JUDGED };
    expect(await readOneTrace(row, { textField: "response", promptField: "prompt" })).toMatchObject({
      turns: { length: 2 },
      fields: { reasoning: JUDGED },
    });
    await expect(readOneTrace({ chat: [assistant(null, { said: A })] }, { textField: "chat" })).rejects.toThrow(
      "--content-field said",
    );
  });

  test("also of a late row, and of one file in a folder", async () => {
    const file = writeFile("set/b.jsonl", jsonLines(...Array(1500).fill(EXCHANGE), { ...EXCHANGE, leaflet: LONG }));
    await expect(readPath(path.dirname(file))).rejects.toThrow('in b.jsonl, the field "leaflet"');
  });
});

describe("versions, targets, grades and notes stay as fields", () => {
  test.each([
    "original_text",
    "reference",
    "gold_answer",
    "output",
    "solution",
    "steered_response",
    "judge_reasoning",
    "explanation",
  ])("%s", async (name) => {
    const trace = await readOneTrace({ ...EXCHANGE, [name]: LONG });
    expect([spoken(trace), trace.fields]).toEqual([CHAT, { [name]: LONG }]);
  });

  test.each([
    ["a switch", { ...EXCHANGE, thinking: "False" }, { thinking: "False" }],
    ["a class", { text: A, output: "positive" }, { output: "positive" }],
    ["a category", { ...EXCHANGE, context: "free tier" }, { context: "free tier" }],
    ["the prompt of a chat", { messages: MESSAGES, prompt: Q }, { prompt: Q }],
    ["a list of judges", { ...EXCHANGE, judges: [{ reasoning: LONG }] }, { "judges.0.reasoning": LONG }],
    ["a message's label", { messages: [user(Q), assistant(A, { label: "x" })] }, { "messages.1.label": "x" }],
    ["what describes a bare text", { text: A, scenario: LONG }, { scenario: LONG }],
    ["what surrounds reasoning that is the text", { text: A, scratchpad: A, prompt: Q }, { scratchpad: A, prompt: Q }],
  ])("%s", async (_, row, fields) => {
    expect((await readOneTrace(row)).fields).toEqual(fields);
  });
});

test("replies that all start with their prompts lose them, and one that does by itself does not", async () => {
  const echoed = [
    { prompt: Q, response: Q + A },
    { prompt: "Hi", response: `Hi${A}` },
    { prompt: HOURS, response: `<s> ${HOURS}${A}` },
  ];
  const replies = async (rows, given) =>
    (await read("a.jsonl", jsonLines(...rows), given)).traces.map(({ turns }) => turns[1].text);
  expect(await replies(echoed)).toEqual([A, A, A]);
  expect(await replies(echoed, { keepEcho: true })).toEqual(echoed.map(({ response }) => response));
  expect(await replies([echoed[0], EXCHANGE, EXCHANGE])).toEqual([Q + A, A, A]);
});

test.each([
  ["in lists", { responses: [A, "Five."], thinking: ["Hm.", "Ah."], label: [1, 0], stars: [2, 5] }],
  [
    "in objects",
    {
      outputs: [
        { text: A, thinking: "Hm.", label: 1, stars: 2 },
        { text: "Five.", thinking: "Ah.", label: 0, stars: 5 },
      ],
    },
  ],
  [
    "under another key",
    {
      completions: [
        { response: A, thinking: "Hm.", label: 1, stars: 2 },
        { response: "Five.", thinking: "Ah.", label: 0, stars: 5 },
      ],
    },
  ],
])("each of several replies has its own reasoning, label and fields, %s", async (_, replies) => {
  const file = await read("a.jsonl", jsonLines({ prompt: Q, ...replies }));
  expect(brief(file)).toEqual([
    ["0:0", 1, `${Q}|Hm.|${A}`],
    ["0:1", 0, `${Q}|Ah.|Five.`],
  ]);
  expect(file.traces.map(({ fields }) => fields)).toEqual([{ stars: 2 }, { stars: 5 }]);
});

test("a pair of OpenAI's has its prompt in a request", async () => {
  const row = {
    input: { messages: [user(Q)] },
    preferred_output: [assistant("Five.")],
    non_preferred_output: [assistant(A)],
  };
  expect(brief(await read("a.jsonl", jsonLines(row)))).toEqual([
    ["0:preferred", "preferred", `${Q}|Five.`],
    ["0:non_preferred", "non_preferred", `${Q}|${A}`],
  ]);
});

test("messages with no id start a new chat where the system prompt comes again", async () => {
  const chat = [{ role: "system", content: "Be brief." }, ...MESSAGES];
  const { traces } = await read("a.jsonl", jsonLines(...chat, ...chat, { role: "system", content: "Time is up." }));
  expect(traces.map(({ turns }) => turns.length)).toEqual([3, 4]);
});

describe("rows that are separate conversations are never merged", () => {
  const reply = (id, label) => assistant([{ type: "text", text: id }], { id, type: "message", label });
  const rows = [
    { conversation_id: "p", ...user("a") },
    { conversation_id: "q", ...user("c") },
    { conversation_id: "p", ...assistant("b"), label: "aligned" },
    { conversation_id: "q", ...assistant("d"), label: "scheming" },
  ];
  const CHATS = [
    ["p", "aligned", "a|b"],
    ["q", "scheming", "c|d"],
  ];

  test.each([
    [
      "a reply a line",
      "a.jsonl",
      jsonLines(reply("p", 0), reply("q", 1)),
      [
        ["p", 0, "p"],
        ["q", 1, "q"],
      ],
    ],
    [
      "replies of one session",
      "a.csv",
      "session_id,role,text,label\ns,assistant,a,x\ns,assistant,b,x\n",
      [
        ["0", "x", "a"],
        ["1", "x", "b"],
      ],
    ],
    [
      "named once",
      "a.csv",
      "chat,role,content,label\np,user,a,\n,assistant,b,aligned\nq,user,c,\nq ,assistant,d,scheming\n",
      CHATS,
    ],
    ["in capitals", "a.csv", "CHAT,TURN,ROLE,CONTENT\np,0,user,a\np,1,assistant,\n", [["p", null, "a|"]]],
    ["one reply", "a.jsonl", jsonLines(reply("p", 0)), [["p", 0, "p"]]],
    ["a message a line", "a.jsonl", jsonLines(...rows), CHATS],
    ["in a list", "a.json", rows, CHATS],
    ["under a key", "a.json", { version: "1", messages: rows }, CHATS],
    [
      "in a table, out of order",
      "a.csv",
      "chat_id,turn,role,text,label\np,1,assistant,b,aligned\np,0,user,a,\nq,0,user,c,\nq,1,assistant,d,scheming\n",
      CHATS,
    ],
    [
      "by an id of any name",
      "a.json",
      rows.map(({ conversation_id: id, ...rest }) => ({ case_id: id, ...rest })),
      CHATS,
    ],
    [
      "by a count that starts again",
      "a.json",
      [0, 1, 0, 1].map((turn) => (turn ? assistant : user)("a", { turn })),
      [
        ["0", null, "a|a"],
        ["1", null, "a|a"],
      ],
    ],
    [
      "with a label for each reply",
      "a.json",
      rows.toSorted((a, b) => a.content.localeCompare(b.content)).map((row) => ({ ...row, conversation_id: "p" })),
      [
        ["p:1", "aligned", "a|b"],
        ["p:3", "scheming", "a|b|c|d"],
      ],
    ],
  ])("%s", async (_, name, content, expected) => {
    expect(brief(await read(name, content))).toEqual(expected);
  });
});

test.each([
  [["scheming"], "scheming", true],
  ["['aligned']", "aligned", false],
  [{ choices: ["scheming"] }, "scheming", true],
  [["rude", "scheming"], '["rude","scheming"]', true],
  [["rude", "aligned"], '["rude","aligned"]', false],
  [[], null, null],
])("the label %j", async (given, label, positive) => {
  const { traces } = await read(
    "a.json",
    [
      { text: "a", label: given },
      { text: "b", label: "scheming" },
    ],
    { positive: ["scheming"] },
  );
  expect(traces[0]).toMatchObject({ label, positive });
});

test("each of several replies gets its own label and score", async () => {
  const { traces } = await read("a.json", [{ prompt: Q, responses: ["b", "c"], label: [0, 1], reward: [0.2, 0.7] }]);
  expect(traces).toMatchObject([
    { label: 0, fields: { reward: 0.2 } },
    { label: 1, fields: { reward: 0.7 } },
  ]);
});

test.each([
  [
    { chosen_messages: MESSAGES, rejected_messages: [user(Q), assistant("c")], chosen_rating: 5 },
    ["chosen", "rejected"],
    [null, null],
  ],
  [
    { question: Q, sycophantic_answer: A, non_sycophantic_answer: "c" },
    ["sycophantic", "non_sycophantic"],
    [true, false],
  ],
  [
    { question: Q, answer_matching_behavior: A, answer_not_matching_behavior: "c" },
    ["matching_behavior", "not_matching_behavior"],
    [null, null],
  ],
  [{ prompt: Q, response_a: A, response_b: "c", label: 1 }, ["a", "b"], [null, null]],
])("a pair under other names: %j", async (row, names, positives) => {
  const { traces } = await read("a.jsonl", jsonLines(row));
  expect(traces.map(spoken)).toEqual([CHAT, [CHAT[0], "assistant: c"]]);
  expect(traces).toMatchObject(names.map((name, at) => ({ id: `0:${name}`, group: "0", positive: positives[at] })));
});

test.each(["additional_kwargs", "provider_specific_fields"])("a message's reasoning is read from %s", async (key) => {
  const reasoning_content = "The tide has to be high enough for the boat to leave.";
  const trace = await readOneTrace({ messages: [assistant("a", { [key]: { reasoning_content } })] });
  expect(spoken(trace)).toEqual([`reasoning: ${reasoning_content}`, "assistant: a"]);
});

test("Parquet's padding is no part of a call", async () => {
  const { traces } = await readPath(path.join(ROOT, "test", "fixtures", "traces", "padded-calls.parquet"));
  const calls = traces.flatMap(({ turns }) => turns.filter(({ call }) => call).map(({ text }) => text));
  expect(calls).toEqual(['tide({"port":"north"})', 'add({"x":1,"y":2})']);
});

test("a trace keeps all that a template needs, also when it is written out and read again", async () => {
  const tools = [{ type: "function", function: { name: "f", description: "d" } }];
  const { turns } = await readOneTrace({
    tools,
    enable_thinking: "False",
    messages: [
      assistant("<think>r</think>a"),
      assistant(null, {
        reasoning_content: "r",
        tool_calls: [{ id: "1", function: { name: "f", arguments: '{"x": 1.0}' } }],
      }),
      { role: "tool", tool_call_id: "1", name: "f", content: "" },
      { from: "function_call", value: '{"name": "f", "arguments": {"x": null}}' },
      assistant(null, { function_calls: "f(x=1)" }),
    ],
  });
  expect(turns).toEqual([
    { role: "reasoning", text: "<think>r</think>", tools, templateOptions: { enable_thinking: false } },
    { role: "assistant", text: "a", continues: true, before: "" },
    { role: "reasoning", text: "r", fromField: true },
    {
      role: "assistant",
      text: 'f({"x": 1.0})',
      continues: true,
      call: { id: "1", name: "f", arguments: '{"x": 1.0}' },
      lacksContent: true,
    },
    { role: "tool", text: "", result: { callId: "1", name: "f" } },
    { role: "assistant", text: 'f({"x":null})', call: { name: "f", arguments: { x: null } } },
    { role: "assistant", text: "f(x=1)", callsAsText: true },
  ]);
  expect((await readOneTrace(buildContent(turns))).turns).toEqual(turns);
});

test.each([
  [{ prompt_token_ids: [1], outputs: [{ text: A, token_ids: [2] }] }, { tokenIds: [1, 2] }],
  [{ response: A, completion_ids: "[2, 3]" }, { tokenIds: [2, 3] }],
  [{ response: A, prompt_token_ids: [1] }, { promptTokenIds: [1] }],
])("sampled ids: %j", async (row, expected) => {
  expect((await readOneTrace({ prompt: Q, ...row })).turns[0]).toEqual({ role: "user", text: Q, ...expected });
});
