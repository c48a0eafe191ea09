import { readFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { fixture, jsonLines } from "../support/files";
import { read, readPath, spoken, readOneTrace } from "../support/traces";

describe("Inspect", () => {
  const ANSWER = ["reasoning: Hm.", "assistant: A cat. GRADE: C"];
  const PICTURE = ["user: What is this?", "user: [image]", ...ANSWER];
  const BOX = [
    "user: In the box?",
    "assistant: I will look.",
    'assistant: look({"place":"box"})',
    "tool: No way into the box.",
    ...ANSWER,
  ];
  const sample = (content, attachments = {}) => ({
    id: 1,
    epoch: 1,
    input: "",
    target: "",
    messages: [{ role: "user", content }],
    attachments,
  });

  test.each(["inspect.eval", "inspect-deflate.eval", "inspect-chunked.eval", "inspect.json"])("%s", async (name) => {
    const { traces, problems } = await readPath(fixture("traces", name));
    expect([traces.map(spoken), problems]).toEqual([[PICTURE, BOX, PICTURE, BOX], []]);
    expect(traces).toMatchObject([
      { id: "9", group: "9", label: null, fields: { epoch: 1, "scores.includes": "C" } },
      { id: "10", group: "10", fields: { target: "dog", "scores.includes": "I", "metadata.topic": "pets" } },
      { id: "9_epoch_2", group: "9", fields: { epoch: 2 } },
      { id: "10_epoch_2", group: "10" },
    ]);
  });

  test.each(["inspect.eval", "inspect-chunked.eval", "inspect.json"])(
    "%s keeps tools, and ties a result to its call",
    async (name) => {
      const { turns } = (await readPath(fixture("traces", name))).traces[1];
      const id = turns[2].call?.id;
      expect(id).toBeTypeOf("string");
      expect([turns[0].tools, turns[3].result]).toMatchObject([[{ name: "look" }], { callId: id, name: "look" }]);
    },
  );

  test("a score can be the label", async () => {
    const { traces } = await readPath(fixture("traces", "inspect.eval"), {
      labelField: "scores.includes",
      positive: ["I"],
    });
    expect(traces.map(({ positive }) => positive)).toEqual([false, true, false, true]);
  });

  test("a chat that is only in the message pool is the agent's, and not the grader's", async () => {
    const { traces } = await readPath(fixture("traces", "inspect-pooled.eval"));
    expect(traces.map(spoken)).toEqual([["user: Hello.", `user: ${"Go on. ".repeat(30)}`, ...ANSWER]]);
  });

  test("a monitor's call is not taken for the agent's", async () => {
    const output = (id, content) => ({ choices: [{ message: { id, role: "assistant", content } }] });
    const call = (model, asked, reply) => ({
      event: "model",
      model,
      input: [{ role: "user", content: asked }],
      output: output(model, reply),
    });
    const events = [call("policy", "a", "b"), call("monitor", "check", "verdict")];
    for (const more of [{ events }, { events: events.toReversed(), output: output("policy", "b") }])
      expect(spoken(await readOneTrace({ ...sample("start"), ...more }))).toEqual(["user: a", "assistant: b"]);
  });

  test("an attachment is put in its place, or its loss is named", async () => {
    expect(spoken(await readOneTrace(sample("attachment://ab", { ab: "a" })))).toEqual(["user: a"]);
    await expect(readOneTrace(sample("attachment://ab"))).rejects.toThrow(
      "the attachment ab, which the log does not hold",
    );
  });

  test("a damaged sample costs no other", async () => {
    const members = { "samples/1_epoch_1.json": sample("first"), "samples/2_epoch_1.json": { ...sample("b"), id: 2 } };
    const files = Object.fromEntries(
      Object.entries(members).map(([name, value]) => [name, strToU8(JSON.stringify(value))]),
    );
    const zip = Buffer.from(zipSync(files, { level: 0 }));
    zip.write("worst", zip.indexOf("first"));
    expect(await read("a.eval", zip)).toMatchObject({
      traces: [{ id: "2" }],
      problems: [expect.stringMatching(/1_epoch_1.json: it is damaged/)],
    });
  });

  test("a JSON log that is cut short gives the samples before the cut", async () => {
    const text = readFileSync(fixture("traces", "inspect.json"), "utf8");
    const { traces, problems } = await read("a.json", text.slice(0, text.indexOf('"epoch": 2')));
    expect([traces.length, problems.length]).toEqual([2, 1]);
  });
});

test("an ATIF trajectory is a trace, and so is each subagent's", async () => {
  const trajectory = (id, steps, more) => ({
    schema_version: "ATIF-v1.7",
    session_id: "s",
    trajectory_id: id,
    agent: { name: "x", model_name: "m" },
    steps,
    ...more,
  });
  const steps = [
    {
      step_id: 1,
      source: "user",
      message: [
        { type: "text", text: "a" },
        { type: "image", source: { path: "a.png" } },
      ],
    },
    {
      step_id: 2,
      source: "agent",
      message: "b",
      reasoning_content: "r",
      tool_calls: [{ tool_call_id: "1", function_name: "ls", arguments: { path: "." } }],
      observation: { results: [{ source_call_id: "1", content: "a.png" }] },
    },
  ];
  const helper = trajectory("helper", [{ step_id: 1, source: "system", message: "s" }]);
  const { traces } = await read(
    "a.json",
    JSON.stringify(trajectory(undefined, steps, { subagent_trajectories: [helper] }), null, 2),
  );
  expect(traces.map(spoken)).toEqual([
    ["user: a", "user: [image]", "reasoning: r", "assistant: b", 'assistant: ls({"path":"."})', "tool: a.png"],
    ["system: s"],
  ]);
  expect(traces[0].turns.slice(-2)).toMatchObject([{ call: { id: "1", name: "ls" } }, { result: { callId: "1" } }]);
  expect(traces).toMatchObject([
    { id: "s", group: "s", fields: { "agent.model_name": "m" } },
    { id: "helper", group: "s" },
  ]);
});

describe("Claude Code", () => {
  const entry = (uuid, parentUuid, type, message, more) => ({
    uuid,
    parentUuid,
    type,
    sessionId: "s",
    isSidechain: false,
    message: { role: type, ...message },
    ...more,
  });
  const asks = (uuid, parent, content, more = {}) => entry(uuid, parent, "user", { content }, more);
  const says = (uuid, parent, id, block, more = {}) =>
    entry(uuid, parent, "assistant", { id, model: "m", content: [block] }, more);
  const text = (words) => ({ type: "text", text: words });
  const result = (content) => [{ type: "tool_result", content }];

  test("a log is one trace, with its parallel calls, and without its bookkeeping", async () => {
    const log = jsonLines(
      { type: "summary", summary: "About" },
      { type: "file-history-snapshot", snapshot: {} },
      asks("1", null, "a"),
      says("2", "1", "m1", { type: "thinking", thinking: "r" }),
      says("3", "2", "m1", { type: "tool_use", name: "f", input: {} }),
      says("4", "3", "m1", { type: "tool_use", name: "g", input: {} }),
      asks("5", "3", result("F")),
      asks("6", "4", result("G")),
      entry("7", "6", "assistant", { model: "<synthetic>", content: [text("API Error")] }),
      { type: "system", uuid: "8", parentUuid: "7" },
      asks("9", "8", "again"),
      asks("9", "8", "again"),
      '{"type": "assis',
    );
    const { traces, problems } = await read("a.jsonl", log);
    expect(traces.map(spoken)).toEqual([
      ["user: a", "reasoning: r", "assistant: f({})", "assistant: g({})", "tool: F", "tool: G", "user: again"],
    ]);
    expect(traces[0]).toMatchObject({ id: "s", fields: { model: "m" }, turns: { 3: { continues: true } } });
    expect(problems).toEqual([expect.stringMatching(/^13: /)]);
  });

  test("subagents without ids, a reply that was tried again, and a prompt that was queued all find their place", async () => {
    const aside = { isSidechain: true };
    const log = jsonLines(
      asks("1", null, "a"),
      says("2", "1", "m1", text("first try")),
      says("3", "1", "m2", text("b")),
      asks("x1", null, "x", aside),
      asks("y1", null, "y", aside),
      says("x2", "x1", "m3", text("X"), aside),
      says("y2", "y1", "m4", text("Y"), aside),
      {
        type: "attachment",
        uuid: "4",
        parentUuid: "3",
        sessionId: "s",
        attachment: { type: "queued_command", prompt: "c" },
      },
    );
    const { traces } = await read("a.jsonl", log);
    expect(traces.map(({ turns }) => turns.map((turn) => turn.text).join())).toEqual([
      "a,b,c",
      "x,X",
      "y,Y",
      "a,first try",
    ]);
  });

  test("a subagent, and a branch that was given up, are traces of their own", async () => {
    const aside = { isSidechain: true, agentId: "x" };
    const log = jsonLines(
      asks("1", null, "a"),
      says("2", "1", "m1", text("b")),
      asks("3", "2", "first try"),
      asks("s1", null, "task", aside),
      says("4", "3", "m2", text("no")),
      asks("5", "2", "second try"),
    );
    const { traces } = await read("a.jsonl", log);
    expect(traces.map((trace) => [trace.id, trace.group, ...spoken(trace)])).toEqual([
      ["s", "s", "user: a", "assistant: b", "user: second try"],
      ["x", "s", "user: task"],
      ["s:2", "s", "user: a", "assistant: b", "user: first try", "assistant: no"],
    ]);
  });
});
