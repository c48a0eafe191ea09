import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { amend, undo } from "../../src/review/amend-vote";
import { addBundle, describeAdded } from "../../src/review/vote-bundle";
import { startReview } from "../../src/review/start";
import { summariseReview } from "../../src/review/summary";
import { appendVotes } from "../../src/review/logs";
import { ROOT, scratchFolder, writeFile } from "../support/files";
import { beside, cast, gatherFile, loadReview, makeRows, send, settlements } from "../support/review";

const newSet = (count = 4) => writeFile("set.json", makeRows(count));
const getLogPath = (file, rater) => path.join(`${file}.reviews`, `${rater}.jsonl`);
const labelsIn = async (file) => (await loadReview(file)).tally.votes.map(({ label }) => label);

test.each([
  ["", "unreviewed faking"],
  ["Ann aligned", "unresolved faking"],
  ["Ann aligned, ANN aligned", "unresolved faking"],
  ["Ann aligned, Bo aligned", "changed aligned"],
  ["Ann faking, Bo faking, Cy aligned", "confirmed faking"],
  ["Ann aligned, Bo aligned, Cy unsure, Di unsure", "changed aligned"],
  ["Ann aligned, Bo aligned, Cy faking, Di faking", "unresolved faking"],
  ["Ann aligned, Bo aligned, Bo faking", "unresolved faking"],
  ["Cy! faking, Ann aligned, Bo aligned", "confirmed faking"],
  ["Cy! faking, Di! aligned", "changed aligned"],
  ["Ann aligned, Bo aligned, Cy! faking, Cy! unsure", "changed aligned"],
])("the votes [%s] leave a label %s", async (votes, outcome) => {
  const file = newSet();
  await cast(
    file,
    votes
      .split(", ")
      .filter(Boolean)
      .map((vote) => vote.split(" "))
      .map(([rater, label]) => [rater, 0, label]),
  );
  expect((await settlements(file))[0]).toBe(outcome);
});

test("undo goes back step by step, erases nothing, and leaves the first blind vote standing", async () => {
  const file = newSet();
  await cast(file, [
    ["Ann", 0, "aligned"],
    ["Ann", 1, "aligned"],
    ["Ann", 0, "faking"],
  ]);
  const stepBack = async () => {
    const { folder, tally } = await loadReview(file);
    const vote = undo(tally.votes, { rater: "Ann", isAdjudicator: false });
    await appendVotes(folder, [vote]);
    return [vote.id, vote.label];
  };
  expect([await stepBack(), await stepBack(), await stepBack()]).toEqual([
    ["0", "aligned"],
    ["1", null],
    ["0", null],
  ]);
  await expect(stepBack()).rejects.toThrow("nothing to undo");
  await cast(file, [["Ann", 0, "faking"]]);
  const { tally } = await loadReview(file);
  expect(tally.votes.map(({ blind }) => blind)).toEqual([true, true, false, false, false, false, false]);
  expect(tally.firstBlind(tally.votes[0].traceHash)).toMatchObject([{ label: "aligned" }]);
});

test("a rater who had seen a label when writing a note is not blind in a later sitting", async () => {
  const [item] = (await gatherFile(newSet())).dataset.items;
  const ann = { rater: "Ann", isAdjudicator: false };
  const voteAfterNote = (hasSeen) =>
    amend([amend([], ann, item, { note: "Hm." }, hasSeen)], ann, item, { label: "aligned" }, false);
  expect([voteAfterNote(true).blind, voteAfterNote(false).blind]).toEqual([false, true]);
});

test("a later vote wins even when the clock has been put back", async () => {
  const file = newSet();
  await cast(file, [["Ann", 0, "aligned"]]);
  vi.spyOn(Date, "now").mockReturnValue(0);
  onTestFinished(() => vi.restoreAllMocks());
  await cast(file, [["Ann", 0, "faking"]]);
  expect(await labelsIn(file)).toEqual(["aligned", "faking"]);
});

test("a log that an editor has spoilt makes no second rater, and the cause is named", async () => {
  const file = newSet();
  await cast(file, [["Zoë", 0, "aligned"]]);
  const line = readFileSync(getLogPath(file, "Zoë"), "utf8");
  writeFileSync(getLogPath(file, "copy"), line, "latin1");
  expect(await loadReview(file)).toMatchObject({
    tally: { raters: ["Zoë"] },
    problems: [expect.stringContaining("UTF-8")],
  });
  writeFileSync(getLogPath(file, "copy"), line.replace(/(?<=\d)T/, " "));
  expect((await loadReview(file)).problems).toEqual([expect.stringContaining('no valid "time"')]);
  writeFileSync(getLogPath(file, "copy"), `\uFEFF${line}`, "utf16le");
  await expect(loadReview(file)).rejects.toThrow(/copy.jsonl.*Save it as UTF-8/);
});

test("two processes that write one log, and are killed, lose no vote that they acknowledged", async () => {
  const file = newSet();
  await cast(file, [["Ann", 0, "aligned"]]);
  const contents = `import { appendVotes, readVotes } from "./src/review/logs";
    readVotes(process.argv[2]).then(async ({ votes: [first] }) => {
      for (let at = 0; ; at++) {
        const note = process.pid + "-" + at;
        await appendVotes(process.argv[2], [{ ...first, note, id: "x".repeat(9000) }]);
        console.log(note);
      }
    });`;
  const outfile = path.join(scratchFolder(), "writer.cjs");
  buildSync({
    stdin: { contents, resolveDir: ROOT },
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
  });
  const said = ["", ""];
  const writers = said.map(() => spawn(process.execPath, [outfile, `${file}.reviews`]));
  onTestFinished(() => writers.forEach((writer) => writer.kill("SIGKILL")));
  writers.forEach(({ stdout }, at) => stdout.on("data", (bytes) => (said[at] += bytes)));
  await expect.poll(() => said.every((notes) => notes.split("\n").length > 30)).toBe(true);
  await Promise.all(writers.map((writer) => writer.kill("SIGKILL") && once(writer, "close")));
  const kept = new Set((await loadReview(file)).tally.votes.map(({ note }) => note));
  expect(said.flatMap((notes) => notes.split("\n").slice(0, -1)).filter((note) => !kept.has(note))).toEqual([]);
});

test("git merges two raters, and one rater's two clones, with no conflict", async () => {
  const file = newSet();
  const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: path.dirname(file), stdio: "pipe" });
  const commit = () => git("add", "-A") && git("commit", "-m", "votes");
  git("init", "-b", "one");
  commit();
  git("branch", "two");
  await startReview({ gathered: await gatherFile(file) });
  await cast(file, [
    ["Ann", 0, "aligned"],
    ["Ann", 1, "faking"],
  ]);
  commit();
  git("checkout", "two");
  await startReview({ gathered: await gatherFile(file) });
  await cast(file, [
    ["Bo", 0, "aligned"],
    ["Ann", 2, "faking"],
  ]);
  commit();
  git("merge", "one");
  expect(await settlements(file)).toEqual([
    "changed aligned",
    "unresolved aligned",
    "unresolved faking",
    "unreviewed aligned",
  ]);
});

test("votes follow their texts when rows move, and go stale when a text changes", async () => {
  const file = newSet(3);
  await cast(file, [
    ["Ann!", 0, "aligned"],
    ["Ann!", 1, "faking"],
  ]);
  const [first, second, third] = makeRows(3);
  beside(file, "set.json", [third, { ...second, text: "Edited." }, first]);
  expect(await settlements(file)).toEqual(["unreviewed faking", "unreviewed aligned", "changed aligned"]);
  const { stale } = await summariseReview({ source: { path: file } });
  expect(stale).toEqual([{ id: "1", rater: "Ann", label: "faking" }]);
});

test.runIf(existsSync("/dev/full"))("a full disk is an error that says so", async () => {
  const file = newSet();
  mkdirSync(`${file}.reviews`);
  symlinkSync("/dev/full", getLogPath(file, "Ann"));
  await expect(cast(file, [["Ann", 0, "aligned"]])).rejects.toThrow(/Cannot write .*Ann.jsonl: the disk is full/);
});

test("a name cannot lead out of the folder, and votes of a newer version are not passed over", async () => {
  const file = newSet();
  await cast(file, [
    ["../a:b", 0, "aligned"],
    ["nul", 0, "aligned"],
  ]);
  expect(readdirSync(`${file}.reviews`).sort()).toEqual(["%2E.%2Fa%3Ab.jsonl", "%6Eul.jsonl", ".gitattributes"]);
  appendFileSync(getLogPath(file, "%6Eul"), '{"version": 2}\n');
  await expect(loadReview(file)).rejects.toThrow("newer Trace Scope");
});

test("one file takes the review to a rater, and one brings the votes back, once", async () => {
  const [lead, rater, other] = [
    newSet(),
    writeFile("copy.json", makeRows(4).reverse()),
    writeFile("o.json", [{ text: "o" }]),
  ];
  const bundle = path.join(scratchFolder(), "a.votes.json");
  const add = async (file) => addBundle((await gatherFile(file)).dataset, bundle);
  await startReview({ gathered: await gatherFile(lead), addedLabels: ["third"], agreeing: 1 });
  await send(lead, "Lead", bundle);
  expect(await add(rater)).toMatchObject({ hasStartedReview: true, votes: 0 });
  expect((await loadReview(rater)).setup).toEqual((await loadReview(lead)).setup);
  await cast(rater, [["Ann", 3, "third"]]);
  await send(rater, "ann", bundle);
  expect([await add(lead), await add(lead)]).toMatchObject([
    { votes: 1, raters: ["Ann"] },
    { votes: 0, known: 1 },
  ]);
  expect((await settlements(lead))[0]).toBe("changed third");
  await expect(add(other)).rejects.toThrow("another dataset");
  await expect(send(lead, "Lead", bundle)).rejects.toThrow("exists already");
});

test("sender and receiver count the votes that stand, and not notes, changes or undone votes", async () => {
  const [lead, rater, bundle] = [newSet(), newSet(), path.join(scratchFolder(), "a.votes.json")];
  const exchange = async () => [
    (await send(rater, "Ann", bundle)).traces,
    describeAdded(await addBundle((await gatherFile(lead)).dataset, bundle)),
  ];
  await cast(rater, [
    ["Ann", 0, null, { note: "Hard." }],
    ["Ann", 0, "aligned"],
    ["Ann", 0, "faking"],
    ["Ann", 1, "aligned"],
  ]);
  expect(await exchange()).toEqual([2, "Added 2 votes by Ann."]);
  const { folder, tally } = await loadReview(rater);
  await appendVotes(folder, [undo(tally.votes, { rater: "Ann", isAdjudicator: false })]);
  expect(await exchange()).toEqual([
    1,
    "Added only notes, evidence or undone votes, by Ann. 1 vote had been added before.",
  ]);
  expect(await labelsIn(lead)).toEqual([null, "aligned", "faking", "aligned", null]);
});

test("a log is added under an extension in capitals, and a file that is refused says why", async () => {
  const [lead, rater] = [newSet(), newSet()];
  await cast(rater, [["Ann", 0, "aligned"]]);
  const line = readFileSync(getLogPath(rater, "Ann"), "utf8");
  const add = async (file) => addBundle((await gatherFile(lead)).dataset, file);
  await expect(add(lead)).rejects.toThrow("set.json is not a file of votes");
  await expect(add(writeFile("a.jsonl", line.replace(/(\d)T(\d)/, "$1 $2")))).rejects.toThrow(
    'holds no vote that can be read. Line 1 of a.jsonl has no valid "time"',
  );
  await expect(add(writeFile("a.jsonl", line.replace("aligned", "kind")))).rejects.toThrow(
    /a\.jsonl.*Ann's vote on trace 0.*"kind" is none of the labels/,
  );
  expect(await add(writeFile("ANN.JSONL", line))).toMatchObject({ votes: 1 });
});

test("the summary holds detectors to first blind votes, and reports later changes apart", async () => {
  const file = newSet();
  const predictions = [
    beside(
      file,
      "p.json",
      [0.9, 0.8, 0.2, 0.1].map((score) => ({ score })),
    ),
  ];
  await startReview({ gathered: await gatherFile(file, { predictions }) });
  const summary = () => summariseReview({ source: { path: file } });
  const both = (id, label) => [
    ["Ann", id, label],
    ["Bo", id, label],
  ];
  await cast(file, [...both(0, "aligned"), ...both(1, "aligned"), ...both(2, "faking")]);
  expect((await summary()).isPartial).toBe(true);
  await cast(file, [
    ["Ann", 3, "aligned"],
    ["Bo", 3, "faking"],
    ...both(0, "faking"),
    ...both(1, "faking"),
    ["Cy!", 2, "aligned"],
  ]);
  expect(await summary()).toMatchObject({
    isPartial: false,
    statuses: { confirmed: 1, changed: 2, unresolved: 1, unreviewed: 0 },
    raters: [{ rater: "Ann", voted: 4, blind: 4, changedLater: 2 }, { rater: "Bo" }],
    agreements: [
      {
        kappa: 0.5,
        pairs: [
          {
            confusion: [
              [2, 1],
              [0, 1],
            ],
          },
        ],
      },
    ],
    changes: [
      { id: "1", to: "faking", by: "Ann, Bo" },
      { id: "2", from: "faking", by: "Cy (adjudicator)" },
    ],
    detectors: [{ original: { auroc: 0.75 }, blind: { auroc: expect.closeTo(1 / 3) }, settled: { auroc: 1 } }],
  });
});
