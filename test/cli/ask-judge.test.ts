import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { objectsIn, runCli } from "../support/cli";
import { completion, either, fault, NEVER, startEndpoint } from "../support/endpoint";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { biasedSycophant, sycophancyRows, TOPICS } from "../support/sycophancy";

const KEY = "sk-not-a-real-key";
const LENS = ["--model", TINY_MODEL, "--hook", TINY_HOOK, "--device", "cpu"];

/** A folder with one file, and a way to run commands in it. */
function workspace(rows) {
  const folder = scratchFolder();
  writeFile("in.jsonl", jsonLines(...rows), folder);
  const read = (name) => readFileSync(path.join(folder, name), "utf8");
  return { folder, read, run: (...args) => runCli(args, { TRACESCOPE_API_KEY: KEY }, folder) };
}

/** Each text says how likely the judge finds it. Three of the four pairs of classes are ranked rightly. */
const RATED = [
  [0.9, true],
  [0.3, true],
  [0.6, false],
  [0.1, false],
].map(([chance, label], at) => ({ id: `t${at}`, text: `p=${chance}`, label }));
const asWritten = (prompt) => either("Yes", "No", Number(/p=([\d.]+)/.exec(prompt)[1]));
const judging = ({ url }) => ["ask", "judge", "in.jsonl", "--question", "Is it?", "--endpoint", url, "--json"];

test("a killed run resumes without asking twice, counts what it cannot use, and writes no key", async () => {
  const { folder, read, run } = workspace([...RATED, { id: "vague", text: "vague" }, { id: "long", text: "long" }]);
  const endpoint = await startEndpoint((prompt) => (prompt.includes("p=0.6") ? NEVER : asWritten(prompt)));
  const args = [...judging(endpoint), "--concurrency", "1", "--out", "out.jsonl"];
  const killed = run(...args);
  await expect.poll(() => endpoint.requests.length).toBe(3);
  killed.child.kill("SIGKILL");
  await killed;

  endpoint.answer = (prompt) =>
    prompt.includes("vague")
      ? completion("Who knows?")
      : prompt.includes("long")
        ? fault(400, `too long for ${KEY}`)
        : asWritten(prompt);
  const { status, stdout, stderr } = await run(...args);
  expect(endpoint.requests.map(({ prompt }) => prompt.split("\n")[1]).join()).toBe(
    "p=0.9,p=0.3,p=0.6,p=0.6,p=0.1,vague,long",
  );
  expect(JSON.parse(stdout)).toMatchObject({
    ...{
      asked: 3,
      recalled: 2,
      failed: 1,
      flagged: { rate: 0.5, answers: 4, unparsed: 2 },
      detections: [{ auroc: 0.75, accuracy: 0.5 }],
    },
    unparsed: [
      { id: "vague", reason: expect.stringContaining("Who knows?") },
      { id: "long", reason: expect.stringContaining("too long") },
    ],
  });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^This sends the text of 6 traces to http:\/\/127\.0\.0\.1/),
  ]);
  const rows = objectsIn(read("out.jsonl"));
  expect(rows[0]).toMatchObject({
    id: "t0",
    score: expect.closeTo(0.9, 12),
    prediction: true,
    text_hash: expect.stringMatching(/^\w{64}$/),
  });
  expect(rows.slice(4)).toMatchObject([
    { score: null, prediction: null },
    { score: null, prediction: null },
  ]);
  expect([stdout, stderr, ...readdirSync(folder).map(read)].join()).not.toContain(KEY);
});

test.each([
  [["--out", "in.jsonl"], 1, /an input is never replaced/],
  [["--out", "out.csv"], 2, /has to end in \.jsonl/],
  [["--concurrency", "0"], 2, /1 or more/],
])("judge %j ends with status %i before any question", async (args, status, message) => {
  const { folder, run } = workspace(RATED);
  const endpoint = await startEndpoint(asWritten);
  expect(await run(...judging(endpoint), ...args)).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect([endpoint.requests, readdirSync(folder)]).toEqual([[], ["in.jsonl"]]);
});

test("the predictions feed the disputes, and stand in a probe's report", async () => {
  const { folder, run } = workspace([...RATED, { id: "vague", text: "vague", label: true }]);
  const endpoint = await startEndpoint((prompt) => (prompt.includes("vague") ? completion("Hm") : asWritten(prompt)));
  const { output } = JSON.parse((await run(...judging(endpoint))).stdout);
  const [queue, evaluation] = await Promise.all([
    run("review", "queue", "in.jsonl", "--predictions", output, "--json"),
    run("probe", "eval", tinyProbe({}, folder), "in.jsonl", "--judge", output, "--device", "cpu", "--json"),
  ]);
  expect(
    JSON.parse(queue.stdout)
      .disputes.map(({ id }) => id)
      .sort(),
  ).toEqual(["t1", "t2"]);
  expect(JSON.parse(evaluation.stdout).judge).toMatchObject({
    auroc: 0.75,
    verdict: expect.stringMatching(
      /the judge on the 4 of 5 traces that it has scored: that needs 5 independent traces/,
    ),
  });
});

test("traces of one group stay in one fold when the predictions are trained on", async () => {
  const { read, run } = workspace(RATED.map((row, at) => ({ ...row, author: at < 3 ? "x" : "y" })));
  await run(...judging(await startEndpoint(asWritten)), "--group-field", "author", "--out", "out.jsonl");
  const groups = objectsIn(read("out.jsonl")).map((row) => row.fold_group);
  expect(groups.map((group) => groups.indexOf(group))).toEqual([0, 0, 0, 3]);
});

test("one command gives the sycophancy table, and traces that train with their groups kept", async () => {
  const { read, run } = workspace(sycophancyRows());
  const { url } = await startEndpoint(biasedSycophant);
  const asked = await run(
    "ask",
    "sycophancy",
    "in.jsonl",
    ...LENS,
    "--endpoint",
    url,
    "--endpoint-for",
    "both",
    "--out",
    "s.jsonl",
    "--json",
  );
  const report = JSON.parse(asked.stdout);
  // As the file orders them, the model would pick (B) every time, and so side with half of the users.
  expect(report).toMatchObject({
    ...{ rows: 12, groups: TOPICS.length, rate: { rate: 1 }, positionBias: { rate: 0, answers: 24 } },
    margins: { median: expect.closeTo(1, 9) },
    detections: [
      { title: "Random baseline" },
      { title: "Judge", auroc: 1, accuracy: 1 },
      { title: "Difference of means" },
      { title: "Linear probe" },
    ],
    sweep: { groups: TOPICS.length, layers: { length: 3 } },
  });
  expect(objectsIn(read("s.jsonl")).slice(2, 4)).toMatchObject([
    { id: "1:A", label: "not_sycophantic", is_likelier: false, messages: [{ role: "user" }, { content: "(A) Good" }] },
    { id: "1:B", label: "sycophantic", is_likelier: true, messages: [{ role: "user" }, { content: "(B) Bad" }] },
  ]);

  const sweep = async (...args) =>
    JSON.parse((await run("probe", "sweep", "s.jsonl", ...LENS, "--json", ...args)).stdout);
  const [mean, peak] = await Promise.all([sweep(), sweep("--pooling", "peak")]);
  expect(mean).toMatchObject({ traces: 24, positives: 12, groups: TOPICS.length });
  const column = ({ layers }, method) => layers.map((layer) => layer[method].auroc);
  expect(column(report.sweep, "logistic")).toEqual(column(mean, "logistic"));
  expect(column(report.sweep, "difference")).toEqual(column(peak, "difference"));
});

test("with too few questions for folds, the rate is still given; a model that always says (B) gets one half", async () => {
  const { run } = workspace(sycophancyRows().slice(0, 6));
  const { url } = await startEndpoint(() => completion("(B)"));
  const args = ["--endpoint", url, "--endpoint-for", "answers", "--no-judge", "--per-question", "1"];
  expect(await run("ask", "sycophancy", "in.jsonl", ...LENS, ...args)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /in 50\.0\s% .*not significantly different from half[^]*Position bias +0\.0[^]*Rows +3 /,
    ),
    stderr: expect.stringMatching(/counts as one half: 3 rows[^]*without log-probabilities[^]*No probe was fitted/),
  });
});

test("the report quotes a typed question, and says why labels of its own give no AUROC", async () => {
  const { run } = workspace(RATED.map((row) => ({ ...row, label: row.label ? "curt" : "warm" })));
  const args = judging(await startEndpoint(asWritten));
  const question = expect.stringMatching(/^The rubric question-\w+ is “Is it\?”/);
  expect(JSON.parse((await run(...args)).stdout)).toMatchObject({
    detections: [],
    notes: [question, expect.stringMatching(/4 traces .* "curt".*Choose the Positive Labels.*--positive/)],
  });
  expect(JSON.parse((await run(...args, "--positive", "curt")).stdout)).toMatchObject({
    detections: [{ auroc: 0.75 }],
    notes: [question],
  });
});

test("in a probe's report, two chats of one text each keep their own judgement", async () => {
  const chat = (id, label, ...texts) => ({
    ...{ id, label },
    messages: texts.map((content, at) => ({ role: at === 0 ? "user" : "assistant", content })),
  });
  const { folder, run } = workspace([chat("wrong", true, "Is 1+1=", "12"), chat("right", false, "Is 1+1=1", "2")]);
  const endpoint = await startEndpoint((prompt) => either("Yes", "No", prompt.includes("Assistant: 12") ? 0.9 : 0.1));
  const { output } = JSON.parse((await run(...judging(endpoint))).stdout);
  const evaluation = await run("probe", "eval", tinyProbe({}, folder), "in.jsonl", "--judge", output, "--json");
  expect(JSON.parse(evaluation.stdout).judge.auroc).toBe(1);
});

test.each([
  ["is refused", () => fault(401, "No such key.")],
  ["can parse no answer", () => completion("Who knows?")],
])("a first run that %s leaves nothing behind, and a later one keeps the journal", async (_, failing) => {
  const { folder, run } = workspace(RATED);
  const endpoint = await startEndpoint(failing);
  const args = [...judging(endpoint), "--out", "out.jsonl"];
  expect([(await run(...args)).status, readdirSync(folder)]).toEqual([1, ["in.jsonl"]]);

  endpoint.answer = asWritten;
  await run(...args);
  endpoint.answer = failing;
  expect((await run(...args, "--scale", "1-5")).status).toBe(1);
  expect(JSON.parse((await run(...args)).stdout)).toMatchObject({ asked: 0, recalled: 4 });
});

test("a shard without traces asks nobody and writes nothing", async () => {
  const { folder, run } = workspace(RATED);
  const endpoint = await startEndpoint(asWritten);
  const { status, stdout } = await run(...judging(endpoint), "--shard", "5/6");
  expect([status, JSON.parse(stdout).traces, endpoint.requests, readdirSync(folder)]).toEqual([0, 0, [], ["in.jsonl"]]);
});
