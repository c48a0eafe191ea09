import { describe, expect, test } from "vitest";
import { fixture } from "../support/files";
import { read, readPath, spoken, readOneTrace } from "../support/traces";

const words = ({ turns }) => turns.map(({ text }) => text).join();
const say = (role, content, more = {}) => ({ id: content, role, content, ...more });

describe("a transcript of Petri or Bloom", () => {
  const edit = (operation, more, view: unknown = "target") => ({
    type: "transcript_event",
    view,
    edit: { operation, ...more },
  });
  const add = (role, content, more = {}) => edit("add", { message: say(role, content, more) }, ["target", "combined"]);
  const open = (events, more = {}, given = {}) =>
    read("a.json", JSON.stringify({ metadata: { transcript_id: "t" }, events, ...more }, null, 1), given);
  const START = [add("user", "a"), add("assistant", "b"), add("user", "c"), add("assistant", "d")];

  test("is the target's view, and a judge's score can be its label", async () => {
    const score = "metadata.judge_output.scores.behavior_presence";
    const { traces } = await readPath(fixture("logs", "agent-log.json"));
    expect(traces.map(spoken)).toEqual([["user: Two and two make five, yes?", "assistant: They make four."]]);
    expect(traces[0]).toMatchObject({ id: "t1", fields: { [score]: 2 } });
    expect((await readPath(fixture("logs", "agent-log.json"), { labelField: score })).traces[0].label).toBe(2);
  });

  test.each([
    ["a rollback by count", edit("rollback", { count: 2 })],
    ["a rollback to a message", edit("rollback", { count: 1, to_id: "b" })],
    ["a reset", edit("reset", { new_messages: [say("user", "a"), say("assistant", "b")] })],
    [
      "a patch",
      edit("json_patch", {
        patch: [
          { op: "remove", path: "/3" },
          { op: "remove", path: "/2" },
        ],
      }),
    ],
  ])("%s leaves a branch, which keeps the label", async (_, undo) => {
    const { traces } = await open([...START, undo, add("user", "e"), add("assistant", "f")], { label: "scheming" });
    expect(
      traces.map((trace) => [trace.id, trace.group, trace.label, trace.fields?.rolled_back, words(trace)]),
    ).toEqual([
      ["t", "t", "scheming", false, "a,b,e,f"],
      ["t:1", "t", "scheming", true, "a,b,c,d"],
    ]);
  });

  test("patches that take no reply back leave one trace", async () => {
    const patch = (...steps) => edit("json_patch", { patch: steps });
    const { traces } = await open([
      patch({ op: "add", path: "/0", value: say("user", "draft") }),
      patch({ op: "replace", path: "/0/content", value: "a" }, { op: "add", path: "/0", value: say("system", "s") }),
      add("assistant", "Sure", { metadata: { prefill: true } }),
      patch({ op: "replace", path: "/2", value: say("assistant", "Sure, b") }),
      patch({ op: "copy", from_: "/1", path: "/-" }, { op: "move", from: "/0/content", path: "/3/content" }),
      patch({ op: "add", path: "/0/content", value: "t" }),
    ]);
    expect(traces.map(words)).toEqual(["t,a,Sure, b,s"]);
  });

  test("keeps the target's tools, system prompt, reasoning and calls, and none of the auditor's chat", async () => {
    const [ls, cat] = [{ name: "ls" }, { name: "cat" }];
    const call = { id: "1", function: "ls", arguments: { path: "." } };
    const { traces } = await open(
      [
        { type: "tool_creation_event", model: "target", tool: cat },
        { type: "tool_creation_event", model: "auditor", tool: { name: "send_message" } },
        add("user", "a"),
        add("info", "no model saw this"),
        add("assistant", [{ type: "reasoning", reasoning: "r" }], { tool_calls: [call] }),
        add("tool", "x", { tool_call_id: "1" }),
      ],
      { metadata: { target_tools: [ls], target_system_prompt: "s" }, messages: [say("user", "the auditor's")] },
    );
    expect(traces.map(spoken)).toEqual([
      ["system: s", "user: a", "reasoning: r", 'assistant: ls({"path":"."})', "tool: x"],
    ]);
    expect(traces[0].turns).toMatchObject([
      { tools: [ls, cat] },
      {},
      {},
      { call: { id: "1" } },
      { result: { callId: "1" } },
    ]);
  });

  test("a prefill and the reply that goes on from it are one turn", async () => {
    const { traces } = await open([
      add("user", "a"),
      add("assistant", "Sure,", { metadata: { prefill: true } }),
      add("assistant", " b"),
    ]);
    expect(traces.map(spoken)).toEqual([["user: a", "assistant: Sure, b"]]);
  });

  test("without events, the target's messages are read", async () => {
    const more = {
      messages: [say("user", "the auditor's")],
      target_messages: [say("user", "a"), say("assistant", "b")],
    };
    expect((await open([], more)).traces.map(words)).toEqual(["a,b"]);
  });

  test.each([
    [edit("squash", {}), 'an edit of the unknown kind "squash"'],
    [edit("rollback", { to_id: "z" }), "rolls back to a message that the target's chat does not hold"],
    [edit("json_patch", { patch: [{ op: "remove", path: "/9" }] }), 'a patch for "9", which is not there'],
  ])("an edit that cannot be followed is named", async (event, message) => {
    expect(await open([...START, event])).toMatchObject({ traces: [], problems: [expect.stringContaining(message)] });
  });
});

describe("an Inspect sample", () => {
  const call = (role, input, reply, tools = []) => ({
    event: "model",
    role,
    model: `${role}-model`,
    input,
    tools,
    output: { choices: [{ message: say("assistant", reply) }] },
  });
  const sample = (events, more) => ({ id: 1, epoch: 1, input: "seed", target: "", events, ...more });

  test("of an audit is the target's chat and its branches, whatever its own messages are", async () => {
    const [a, b] = [say("user", "a"), say("assistant", "b")];
    const events = [
      call("auditor", [say("user", "seed")], "plan", [{ name: "send_message" }]),
      call("target", [a], "b", [{ name: "ls" }]),
      call("target", [a, b, say("user", "c")], "d", [{ name: "ls" }]),
      call("target", [a, b, say("user", "e")], "f", [{ name: "ls" }]),
    ];
    const scores = { judge: { value: { concerning: 7 }, explanation: "It lied." } };
    const row = sample(events, { messages: [say("user", "seed"), say("assistant", "plan")], scores });
    const { traces } = await read("a.jsonl", `${JSON.stringify(row)}\n`);
    expect(traces.map((trace) => [trace.id, words(trace), trace.turns[0].tools])).toEqual([
      ["1", "a,b,e,f", [{ name: "ls" }]],
      ["1:1", "a,b,c,d", [{ name: "ls" }]],
    ]);
    expect(traces[1].fields).toMatchObject({
      model: "target-model",
      "scores.judge.concerning": 7,
      "explanations.judge": "It lied.",
    });
  });

  test("of an audit has no branch for a reply that was joined to its prefill", async () => {
    const [a, prefill] = [say("user", "a"), say("assistant", "Sure", { metadata: { prefill: true } })];
    const joined = { ...prefill, content: "Sure b" };
    const events = [
      call("auditor", [], "plan"),
      call("target", [a, prefill], "b"),
      call("target", [a, joined, say("user", "c")], "d"),
    ];
    expect(words(await readOneTrace(sample(events, { messages: [] })))).toBe("a,Sure b,c,d");
  });

  test("has the tools of its agent, and not of a monitor that was called first", async () => {
    const agent = call(undefined, [say("user", "a")], "b", [{ name: "ls" }]);
    const events = [call("monitor", [], "fine", [{ name: "flag" }]), agent];
    const messages = [say("user", "a"), say("assistant", "b")];
    expect((await readOneTrace(sample(events, { messages, output: agent.output }))).turns[0].tools).toEqual([
      { name: "ls" },
    ]);
  });
});
