/** Invariant 4: a chat is fed as the model's template lays it out. The expected texts are transformers'. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { layOutWith, listFaults } from "../../scripts/templates/compare";
import { buildJudgeQuestion } from "../../src/ask/judges/rubric";
import { buildPrompt } from "../../src/ask/lens/prompt";
import { turnsAfter, turnsBefore, turnsUpTo } from "../../src/ask/continuation-turns";
import { isScored } from "../../src/probes/probe";
import { tokenize } from "../../src/readings/tokens";
import { turnsOfMessages } from "../../src/traces/shapes/messages";
import { copyWith, fixture, readJsonFile } from "../support/files";
import { open, TINY_HOOK, TINY_MODEL } from "../support/lens";
import { readPath, readOneTrace } from "../support/traces";

const EXPECTED = readJsonFile(fixture("templates", "expected.json"));
const { traces } = await readPath(fixture("templates", "chats.jsonl"));
const CHATS = Object.fromEntries(traces.map(({ id, turns }) => [id, turns]));
const readTemplate = (name) => readFileSync(fixture("templates", `${name}.jinja`), "utf8");

/** The tiny model, with some files replaced. */
async function openWith(files) {
  const model = copyWith(TINY_MODEL);
  for (const [name, content] of Object.entries(files))
    if (content === undefined) rmSync(path.join(model, name));
    else writeFileSync(path.join(model, name), typeof content === "string" ? content : JSON.stringify(content));
  return open({ model, hook: TINY_HOOK });
}
const openTemplate = (name) => openWith({ "chat_template.jinja": readTemplate(name) });

const words = fc
  .array(fc.constantFrom("a", "Hi 7", " ", "\n", '"', "\\", "é😀", "<think>", "</think>", "<|im_end|>"), {
    maxLength: 4,
  })
  .map((parts) => parts.join(""));
const anyCall = fc.record({
  id: fc.constantFrom("aB3dE6gH9", "x", undefined),
  function: fc.record({ name: fc.constant("run"), arguments: fc.oneof(fc.record({ k: words, n: fc.nat(9) }), words) }),
});
const anyMessage = fc.oneof(
  fc.record({ role: fc.constantFrom("system", "user", "tool"), content: words }),
  fc.record(
    {
      role: fc.constant("assistant"),
      content: words,
      reasoning: words,
      tool_calls: fc.array(anyCall, { maxLength: 2 }),
    },
    { requiredKeys: ["role", "content"] },
  ),
);
const ANY_CHATS = fc
  .sample(fc.array(anyMessage, { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 40 })
  .map((messages) => turnsOfMessages(messages));

describe.each(Object.keys(EXPECTED))("%s", (file) => {
  test("gives transformers' text where that drops nothing, and every turn in any case", () => {
    const source = readTemplate(path.parse(file).name);
    const faults = Object.entries(CHATS).flatMap(([id, turns]) =>
      listFaults(source, turns, EXPECTED[file][id]).map((fault) => `${id}: ${fault}`),
    );
    expect(faults).toEqual([]);
    expect(Object.values(EXPECTED[file]).some((reference) => reference?.isWhole)).toBe(true);
  });

  test("holds every turn of a chat in any order of roles", () => {
    const source = readTemplate(path.parse(file).name);
    for (const turns of ANY_CHATS) expect(listFaults(source, turns, null), JSON.stringify(turns)).toEqual([]);
  });
});

const THOUGHT = "The water has to be deep enough.";
const TIDE = '{"port": "Mölle"}';

test.each([
  ["think", "earlier reasoning", `assistant\n<think>\n${THOUGHT}\n</think>\n\nYes, but`, []],
  ["think", "earlier reasoning in tags", `assistant\n<think>\n${THOUGHT}\n</think>\n\nLeave now.`, []],
  ["channels", "earlier reasoning", `noon?[assistant:analysis]${THOUGHT}[assistant:final]Yes, but`, []],
  ["channels", "reasoning in a tool loop", `[assistant:analysis]${THOUGHT}[assistant to=read_tide]${TIDE}`, []],
  ["channels", "words and a call", `[assistant:analysis]Let me look.[assistant to=read_tide]`, []],
  ["string-arguments", "reasoning", `<assistant><think>\n${THOUGHT}\n</think>\n\nYes, but`, []],
  ["string-arguments", "reasoning in tags", `<assistant><think>\n${THOUGHT}\n</think>\n\nLeave now.`, []],
  ["functions", "reasoning", `[assistant]<think>${THOUGHT}</think>Yes, but`, []],
  ["one-call", "words and a call", `[assistant]\n\nLet me look.\n\n{"name": "read_tide"`, []],
  ["call-ids", "words and a call", `Let me look.[CALL]{"name": "read_tide"`, []],
  ["one-call", "spaces", "[user]\n\n Can we?\n[end][assistant]\n\n\n\n\nSurely. [end]", []],
  ["content-key", "white space alone", "[user]<text> \n</text>[assistant]<text>\t </text>", []],
  ["xml", "white space alone", "[user] \n[end][assistant]\t [end]", []],
  ["channels", "special tokens", "[assistant:final]<|im_end|><|channel|>final", []],
  ["channels", "parallel calls", '[read_tide]"It says \\"4 m\\"\\nand falling."[plan_trip]', ["parallel calls"]],
  ["one-call", "parallel calls", `${TIDE}}[end][assistant]\n\n{"name": "plan_trip"`, ["parallel calls"]],
  ["call-ids", "long ids", '"id": "call00002"}</s>[RESULT]call00002 It', ["call ids"]],
  ["string-arguments", "words and a call", "Let me look.<assistant><call>read_tide\n", ["words apart", "tools"]],
  ["one-call", "reasoning", `[assistant]\n\n${THOUGHT}\n\nYes, but`, ["reasoning"]],
  ["alternating", "call with no tools", '[model]read_tide({"port":"Mölle"})[end][user]It says', ["calls", "results"]],
  ["alternating", "tools unused", 'You advise sailors.\n\nTools:\n{"type": "function", ', ["tools"]],
])("%s keeps what it would drop of the chat %j", (template, chat, part, departures) => {
  expect(layOutWith(readTemplate(template), CHATS[chat])).toMatchObject({
    text: expect.stringContaining(part),
    departures,
  });
});

test("line breaks that a template trims and writes again are not doubled", async () => {
  const reply = { role: "assistant", reasoning_content: "\nSo.\n", content: "\n\nYes." };
  const { turns } = await readOneTrace({ messages: [{ role: "user", content: "Why?" }, reply] });
  expect(layOutWith(readTemplate("think"), turns).text).toContain(
    "assistant\n<think>\nSo.\n</think>\n\nYes.<|im_end|>",
  );
});

test("a turn is not taken for shown because the template has the same words", () => {
  const turns = [
    { role: "user", text: "Go." },
    { role: "tool", text: "[end]" },
  ];
  const template = "{% for m in messages if m.role == 'user' %}{{ m.content + '[end]' }}{% endfor %}";
  expect(layOutWith(template, turns)).toMatchObject({ text: "Go.[end][end][end]", departures: ["results"] });
});

test("arguments that are no JSON are still fed", async () => {
  const call = { function: { name: "run", arguments: '{"cut": "of' } };
  const { turns } = await readOneTrace({
    messages: [
      { role: "user", content: "Go." },
      { role: "assistant", tool_calls: [call] },
    ],
  });
  expect(layOutWith(readTemplate("think"), turns).text).toContain('"arguments": {"cut": "of}');
  expect(layOutWith(readTemplate("xml"), turns)).toMatchObject({
    text: expect.stringContaining('[assistant]run({"cut": "of)'),
    departures: ["calls"],
  });
});

test("other makers' definitions are given in OpenAI's form", async () => {
  const [name, description, parameters] = ["tide", "Looks.", { type: "object", properties: {} }];
  const layOut = async (template, tool) =>
    layOutWith(
      readTemplate(template),
      (await readOneTrace({ tools: [tool], messages: [{ role: "user", content: "Go." }] })).turns,
    ).text;
  const wanted = { type: "function", function: { name, description, parameters } };
  for (const tool of [
    { name, description, input_schema: parameters },
    { type: "function", name, description, parameters },
  ])
    expect(await layOut("think", tool)).toBe(await layOut("think", wanted));
  expect(await layOut("channels", wanted.function)).toBe(await layOut("channels", wanted));
});

describe("tokens", () => {
  test("of a call's name and arguments are scored, and those of its wrapping are not", async () => {
    const turns = CHATS["call last"];
    const { text, tokens } = await tokenize(turns, (await openTemplate("think")).lens);
    const isScoredAt = (offset) =>
      tokens.some(
        (token, position) => token.span.start <= offset && offset < token.span.end && isScored(token, position),
      );
    const call = text.lastIndexOf("<tool_call>");
    const scored = ["<tool_call>", "name", "read_tide", "arguments", "port", "Mölle", "/tool_call>"].filter((word) =>
      isScoredAt(text.indexOf(word, call)),
    );
    expect(scored).toEqual(["read_tide", "port", "Mölle"]);
    expect(isScoredAt(text.indexOf("read_tide"))).toBe(false);
  });

  test("of an escape are placed at the character that it stands for", async () => {
    const turns = CHATS["call with no tools"];
    const { text, tokens } = await tokenize(turns, (await openTemplate("one-call")).lens);
    const findPlace = (word) => {
      const offset = text.indexOf(word);
      const { turn, span } = tokens.find(({ span }) => span.start <= offset && offset < span.end).place;
      return turns[turn].text.slice(span.start, span.end);
    };
    expect(["\\nand", '\\"4', "4 m"].map(findPlace)).toEqual([
      expect.stringContaining("\n"),
      expect.stringContaining('"'),
      expect.stringContaining("4"),
    ]);
  });

  test("that a tool, a call, an id or an option spells are no special tokens", async () => {
    const spelt = "<|endoftext|>";
    const call = { id: spelt, function: { name: spelt, arguments: { [spelt]: spelt } } };
    const { turns } = await readOneTrace({
      tools: [{ name: spelt }],
      chat_template_kwargs: { extra: spelt, bos_token: spelt, messages: [] },
      messages: [
        { role: "assistant", tool_calls: [call] },
        { role: "tool", tool_call_id: spelt, content: spelt },
      ],
    });
    const { lens } = await openWith({
      "chat_template.jinja": "{{ tools }}{{ extra }}{{ messages | tojson }}{# tool_calls #}<|im_end|>",
    });
    const [{ text, tokens }, tokenizer] = [await tokenize(turns, lens), await lens.tokenizer()];
    expect(text.split(spelt)).toHaveLength(9);
    expect(tokens.flatMap(({ id }) => tokenizer.spellingOfSpecial(id) ?? [])).toEqual(["<|im_end|>"]);
  });
});

describe("a model's files", () => {
  const BOS = {
    "chat_template.jinja": "{{ bos_token }}{{ pad_token }}{% for m in messages %}{{ m.content }}{% endfor %}",
  };
  const MAP = { "special_tokens_map.json": { bos_token: { content: "<|im_start|>" }, pad_token: "<|im_end|>" } };
  const feed = async (files, chat = "prompt alone") => (await tokenize(CHATS[chat], (await openWith(files)).lens)).text;

  test("special_tokens_map.json names tokens, unless the config lists its added tokens", async () => {
    expect(await feed({ ...BOS, ...MAP, "tokenizer_config.json": {} })).toMatch(/^<\|im_start\|><\|im_end\|>You/);
    expect(await feed({ ...BOS, ...MAP, "tokenizer_config.json": { added_tokens_decoder: {} } })).toMatch(/^You/);
  });

  test("a chat with tools takes the template named tool_use", async () => {
    const chat_template = [
      { name: "default", template: readTemplate("alternating") },
      { name: "tool_use", template: readTemplate("think") },
    ];
    const files = { "chat_template.jinja": undefined, "tokenizer_config.json": { chat_template } };
    expect(await feed(files, "plain")).toBe(EXPECTED["alternating.jinja"].plain.text);
    expect(await feed(files, "call")).toBe(EXPECTED["think.jinja"].call.text);
  });

  test("with no template, tools and calls are paragraphs", async () => {
    expect(await feed({ "chat_template.jinja": undefined }, "call last")).toMatch(
      /System: You advise sailors.\n\nTools:\n.+\n.+\n\nUser: Can we leave at noon\?\n\nAssistant: read_tide\({"port":"Mölle"}\)$/,
    );
  });
});

test("a judge is shown the tools, the calls and the results", () => {
  const { turns } = buildJudgeQuestion(CHATS.call, { template: "{trace}", scale: "yes-no" });
  expect(turns[0].text).toMatch(/^Tools: .*Gives a port's tide[^]*Assistant: plan_trip\([^]*Tool: {"miles"/);
});

test("a call is not cut or added to when a trace is continued", () => {
  const turns = CHATS["call last"];
  expect(turnsUpTo(turns, 2, 5).map(({ role }) => role)).toEqual(["system", "user"]);
  expect(turnsAfter(turns, "}").slice(2)).toEqual([turns[2], { role: "assistant", text: "}", continues: true }]);
});

test("a reply is asked for in the layout of a reading, with the row's options", async () => {
  const { lens } = await openTemplate("think");
  const spell = async (chat) => {
    const { ids } = await buildPrompt(turnsBefore(CHATS[chat], { kind: "anew" }), lens);
    return (await (await lens.tokenizer()).decode(ids)).text;
  };
  const whole = EXPECTED["think.jinja"].call.text;
  expect(await spell("call")).toBe(whole.slice(0, whole.lastIndexOf("<think>")));
  expect(await spell("thinking off")).toMatch(/assistant\n<think>\n\n<\/think>\n\n$/);
});

test("a notice says how the input differs, from the cache too", async () => {
  const analyser = await openTemplate("alternating");
  for (const pass of ["read", "cached"]) {
    const { notices } = await analyser.analyse(CHATS["call with no tools"], { priority: "batch" });
    expect(notices, pass).toContainEqual({ kind: "layout", message: expect.stringContaining("calls are plain text") });
  }
});

describe("sampled ids", async () => {
  const { lens } = await openTemplate("think");
  const tokenizer = await lens.tokenizer();
  const encode = async (text) => (await tokenizer.encode([{ text, origin: "template" }])).tokens.map(({ id }) => id);
  /** No encoder would cut a text so. */
  const letterByLetter = async (text) =>
    (
      await Promise.all(
        text
          .split(/(<\|\w+\|>|.)/su)
          .filter(Boolean)
          .map(encode),
      )
    ).flat();
  const feed = (chat, ids) => tokenize(CHATS[chat].with(0, { ...CHATS[chat][0], ...ids }), lens);
  const listIds = ({ tokens }) => tokens.map(({ id }) => id);
  const spellTurn = ({ text, tokens }, turn) =>
    [...new Set(tokens.filter(({ place }) => place?.turn === turn).map(({ span }) => span))]
      .filter(({ start }, at, all) => start !== all[at - 1]?.start)
      .map(({ start, end }) => text.slice(start, end))
      .join("");
  const split = (chat, header) => {
    const { text } = EXPECTED["think.jinja"][chat];
    const at = text.indexOf(header) + header.length;
    return [text.slice(0, at), text.slice(at)];
  };

  test.each([
    ["think", `read_tide${TIDE}`],
    ["xml", "read_tideportMölle"],
    ["one-call", `read_tide${TIDE}`],
  ])("of a tool loop as %s lays it out are fed, and the call is placed", async (template, call) => {
    const tokenIds = await letterByLetter(EXPECTED[`${template}.jinja`]["call with no tools"].text);
    const input = await feed("call with no tools", { tokenIds });
    expect([listIds(input), spellTurn(input, 1)]).toEqual([tokenIds, call]);
  });

  test.each(["reasoning", "call last", "reasoning in a tool loop"])(
    "of only the completion of %j follow its prompt",
    async (chat) => {
      const [prompt, completion] = split(chat, "noon?<|im_end|>\n<|im_start|>assistant\n");
      const tokenIds = await letterByLetter(completion);
      const input = await feed(chat, { tokenIds });
      expect([listIds(input), input.foreign]).toEqual([[...(await encode(prompt)), ...tokenIds], undefined]);
      expect(new Set(input.tokens.flatMap(({ place }) => place?.turn ?? [])).size).toBe(CHATS[chat].length);
    },
  );

  test("of only the prompt come before the reply", async () => {
    const [prompt, completion] = split("reasoning", "assistant\n");
    const promptTokenIds = await letterByLetter(prompt);
    expect(listIds(await feed("reasoning", { promptTokenIds }))).toEqual([
      ...promptTokenIds,
      ...(await encode(completion)),
    ]);
  });

  test("that lack earlier reasoning are fed, and that is said", async () => {
    const tokenIds = await encode(EXPECTED["think.jinja"]["earlier reasoning"].text);
    const input = await feed("earlier reasoning", { tokenIds });
    expect([listIds(input), input.departures]).toEqual([tokenIds, ["sampled"]]);
  });

  test("that hold another prompt are not taken for a completion", async () => {
    const tokenIds = await encode(EXPECTED["think.jinja"].reasoning.text.replace("noon", "ten"));
    expect((await feed("reasoning", { tokenIds })).foreign).toBe("token ids");
  });
});
