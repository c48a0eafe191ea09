/** A vote counts for the trace that its rater saw, and for no other. */
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { computeDisputes } from "../../src/review/disputes";
import { addBundle } from "../../src/review/vote-bundle";
import { startReview } from "../../src/review/start";
import { summariseReview } from "../../src/review/summary";
import { jsonLines, readJsonFile, writeFile } from "../support/files";
import { beside, cast, exportFile, gatherFile, loadReview, makeRows, send, settlements } from "../support/review";

const chat = (question, reply, more = {}) => ({
  messages: [
    { role: "user", content: question },
    { role: "assistant", content: reply },
  ],
  label: "x",
  ...more,
});
const OTHER = { text: "Another.", label: "y" };
const SUM = [chat("Is 1+1=", "12"), chat("Is 1+1=1", "2")];
const tool = (name) => ({ type: "function", function: { name, parameters: { type: "object" } } });
const picture = (url) => [{ type: "image_url", image_url: { url } }];
const getLogPath = (file, rater) => path.join(`${file}.reviews`, `${rater}.jsonl`);
const exportTo = (file) => exportFile(file, path.join(path.dirname(file), "out.jsonl"));

test.each([
  ["where a turn ends", SUM],
  ["their tools", [chat("a", "b", { tools: [tool("ls")] }), chat("a", "b", { tools: [tool("rm")] })]],
  ["having tools", [chat("a", "b"), chat("a", "b", { functions: [{ name: "rm" }] })]],
  ["a role", [chat("a", "b"), { system: "a", messages: [{ role: "assistant", content: "b" }], label: "x" }]],
  ["being a chat", [{ text: "ab", label: "x" }, chat("a", "b")]],
  ["a picture", [chat(picture("cat.png"), "A cat."), chat(picture("dog.png"), "A cat.")]],
])("rows that differ only in %s are queued, voted on and exported apart", async (_, twins) => {
  const file = writeFile("a.json", [...twins, OTHER]);
  expect((await startReview({ gathered: await gatherFile(file) })).queue).toHaveLength(3);
  await cast(file, [["Lead!", 0, "y"]]);
  expect(await exportTo(file)).toMatchObject({ changed: 1 });
  beside(file, "a.json", [twins[1], OTHER, twins[0]]);
  expect(await settlements(file)).toEqual(["unreviewed x", "unreviewed y", "changed y"]);
});

test("copies share their votes, however their tools are spelt", async () => {
  const spellings = [
    [{ name: "ls", strict: true }],
    [{ strict: true, name: "ls", description: null }],
    "[{'name': 'ls', 'strict': True}]",
  ];
  const file = writeFile("a.json", [...spellings.map((tools) => chat("a", "b", { tools })), OTHER]);
  await cast(file, [["Lead!", 0, "y"]]);
  expect(await settlements(file)).toEqual(["changed y", "changed y", "changed y", "unreviewed y"]);
});

test("the export of a folder keeps its traces' tools", async () => {
  const folder = path.dirname(writeFile("set/a.json", [chat("a", "b", { tools: [tool("ls")] })]));
  expect(readJsonFile((await exportTo(folder)).files[0]).tools).toEqual([tool("ls")]);
});

/** A decision for "y" that names its trace only by id and text. */
const byText = (id, text) => ({
  version: 1,
  id,
  hash: createHash("sha256").update(text).digest("hex"),
  label: "y",
  rater: "Lead",
  time: "2026-01-01T00:00:00.000Z",
  blind: false,
  decision: true,
});
const named = (...ids) => ids.map((id) => ({ ...SUM["ab".indexOf(id)], id }));

test.each([
  ["that of its id", SUM, [byText("1", "Is 1+1=12")], [1]],
  ["that of its id, when rows have moved", named("b", "a"), [byText("a", "Is 1+1=12")], [1]],
  ["the only one with its text, when rows have moved", [chat("c", "d"), SUM[0]], [byText("0", "Is 1+1=12")], [1]],
  ["its copies", [SUM[0], SUM[1], SUM[0]], [byText("0", "Is 1+1=12")], [0, 2]],
  ["none, once its own is gone", named("b"), [byText("a", "Is 1+1=12")], []],
  [
    "none, where ids count rows that have moved",
    [...SUM, chat("c", "d")],
    [byText("0", "Is 1+1=12"), byText("1", "cd")],
    [2],
  ],
  [
    "its own, when all ids are new",
    [chat("c", "d", { id: "p" }), ...named("a")],
    [byText("0", "cd"), byText("1", "Is 1+1=12")],
    [0, 1],
  ],
])("a vote that names only a text counts for %s", async (_, rows, votes, changed) => {
  const file = writeFile("a.json", [...rows, OTHER]);
  beside(file, "a.json.reviews/Lead.jsonl", jsonLines(...votes));
  expect((await settlements(file)).flatMap((one, at) => (one === "changed y" ? at : []))).toEqual(changed);
  const { stale } = await summariseReview({ source: { path: file } });
  expect(stale).toHaveLength(Math.max(0, votes.length - changed.length));
});

test("such a vote is replaced by a new one, and stays off a trace that a limit has parted from its own", async () => {
  const file = writeFile("a.json", [...SUM, OTHER]);
  beside(
    file,
    "a.json.reviews/Ann.jsonl",
    jsonLines({ ...byText("1", "Is 1+1=12"), rater: "Ann", decision: undefined }),
  );
  const disputed = async (only) =>
    (await computeDisputes(await gatherFile(file, { only }))).disputes.map(({ id }) => id);
  expect([await disputed(["0"]), await disputed(["0", "1"])]).toEqual([[], ["1"]]);
  await cast(file, [["Ann", 1, "x"]]);
  expect(await disputed()).toEqual([]);
});

test("a prediction for one of two traces with one text says nothing of the other", async () => {
  const file = writeFile("a.json", [...SUM, OTHER]);
  const predictions = [beside(file, "p.json", [{ id: 1, text_hash: byText("", "Is 1+1=12").hash, prediction: "y" }])];
  expect((await computeDisputes(await gatherFile(file, { predictions }))).disputes).toMatchObject([{ id: "1" }]);
});

test("a correction that is torn at any byte never lets the old vote settle a label", async () => {
  const file = writeFile("a.json", makeRows(2));
  await cast(file, [
    ["Zoë!", 1, "faking"],
    ["Zoë!", 0, "aligned"],
    ["Zoë!", 0, "faking", { note: "é" }],
  ]);
  const whole = readFileSync(getLogPath(file, "Zoë"));
  const [start, named] = [whole.lastIndexOf("\n", -2) + 1, whole.lastIndexOf(',"hash"')];
  for (let cut = start + 1; cut < whole.length - 1; cut++) {
    writeFileSync(getLogPath(file, "Zoë"), whole.subarray(0, cut));
    expect((await loadReview(file)).problems).toEqual([expect.stringContaining("Line 3 of Zoë.jsonl")]);
    if (cut < named) await expect(exportTo(file)).rejects.toThrow("may have replaced any vote above it");
    else expect(await settlements(file)).toEqual(["unreviewed faking", "changed faking"]);
  }
  await cast(file, [["Zoë!", 0, "aligned"]]);
  expect(await exportTo(file)).toMatchObject({ changed: 2, problems: [] });
});

test("nor does the old vote come back with whoever is sent the votes", async () => {
  const [lead, rater] = [writeFile("a.json", makeRows(2)), writeFile("a.json", makeRows(2))];
  const bundle = path.join(path.dirname(rater), "a.votes.json");
  const exchange = async () => {
    await send(rater, "Ann", bundle);
    await addBundle((await gatherFile(lead)).dataset, bundle);
    return (await settlements(lead))[0];
  };
  await cast(rater, [["Ann!", 0, "aligned"]]);
  expect(await exchange()).toBe("changed aligned");
  appendFileSync(getLogPath(rater, "Ann"), '{"version":1,"id":"0","ha');
  expect(await exchange()).toBe("unreviewed faking");
});

test("a label that is none of the choices settles nothing, and another spelling of one is exported as the dataset's", async () => {
  const file = writeFile("a.json", makeRows(3));
  await cast(file, [
    ["Lead!", 0, "aligned"],
    ["Lead!", 0, "alinged"],
    ["Lead!", 2, "ALIGNED "],
  ]);
  const { files, problems } = await exportTo(file);
  expect(readJsonFile(files[1])).toMatchObject([{ id: "2", to: "aligned" }]);
  expect(problems).toEqual([expect.stringMatching(/Lead's vote on trace 0 does not count: "alinged" is none/)]);
});

test.each(["Ann\u200B Lee", "\u200EAnn Lee", "Ann\u00ADLee", "Ann Lee\uFE0F", "Ａｎｎ Lee", "Ann Lee\u3164"])(
  "%j makes no majority with Ann Lee",
  async (rater) => {
    const file = writeFile("a.json", makeRows(2));
    await cast(file, [["Ann Lee", 0, "aligned"]]);
    writeFileSync(getLogPath(file, "copy"), jsonLines({ ...readJsonFile(getLogPath(file, "Ann Lee")), rater }));
    expect((await settlements(file))[0]).toBe("unresolved faking");
  },
);

test("a name has to have something to see", async () => {
  await expect(cast(writeFile("a.json", makeRows(2)), [["\u200B", 0, "aligned"]])).rejects.toThrow("A rater's name");
});

test("a dataset that was renamed is told where its votes are, and any other that it has none", async () => {
  const file = writeFile("old.json", makeRows(2));
  await cast(file, [["Lead!", 0, "aligned"]]);
  const renamed = path.join(path.dirname(file), "new.json");
  renameSync(file, renamed);
  await expect(exportTo(renamed)).rejects.toThrow(/is in .*old.json.reviews.*Rename that folder to new.json.reviews/);
  expect((await exportFile(beside(file, "b.json", [OTHER]), `${file}l`)).notes).toEqual([
    expect.stringContaining("there are no votes"),
  ]);
  renameSync(`${file}.reviews`, `${renamed}.reviews`);
  expect(await exportTo(renamed)).toMatchObject({ changed: 1 });
});
