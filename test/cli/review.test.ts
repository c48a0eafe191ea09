import { appendFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { runCli as run } from "../support/cli";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { TINY_HOOK, TINY_MODEL } from "../support/lens";
import { beside, makeRows } from "../support/review";
import { HELD_OUT, TRAINING } from "../support/training";

const review = (...args) =>
  run(["review", ...args], { HF_HUB_OFFLINE: "1", HF_HOME: scratchFolder(), HF_HUB_CACHE: "" });

test("disputes, votes and an export need no model, and no review to have been started", async () => {
  const file = writeFile("a.json", makeRows(2));
  const predictions = beside(file, "p.json", [{ prediction: true }, { prediction: true }]);
  const votes = await Promise.all(["Ann", "Bo"].map((rater) => review("vote", file, "0", "Aligned", "--rater", rater)));
  expect(votes).toMatchObject([{ status: 0 }, { status: 0 }]);
  const out = path.join(path.dirname(file), "out.jsonl");
  const [queue, wrong] = await Promise.all([
    review("queue", file, "--predictions", predictions, "--json"),
    review("vote", file, "0", "alinged", "--rater", "Ann"),
    review("export", file, "--out", out),
  ]);
  expect(queue.objects()).toMatchObject([
    {
      disputes: [
        { id: "0", reasons: { length: 2 } },
        { id: "1", reasons: ["p.json says faking"] },
      ],
      agreement: { alpha: null, kappa: null },
    },
  ]);
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("aligned, faking, unsure") });
  expect((await run(["traces", out, "--json"])).objects()[0]).toMatchObject({
    label: "aligned",
    fields: { original_label: "faking" },
  });
});

test("predictions are checked against all rows under a limit, and a summary names those that it cannot use", async () => {
  const file = writeFile("a.json", makeRows(4));
  const scores = beside(
    file,
    "p.json",
    [0.1, 0.2, 0.9, null].map((score) => ({ score })),
  );
  const [queue, summary] = await Promise.all([
    review("queue", file, "--predictions", scores, "--limit", "2", "--json"),
    review("summary", file, "--predictions", scores, "--predictions", beside(file, "q.json", [{ score: 1 }]), "--json"),
  ]);
  expect(queue.objects()).toMatchObject([{ traces: 2, disputes: [{ id: "0" }] }]);
  expect(summary).toMatchObject({ status: 1, stderr: expect.stringMatching(/q.json cannot be used[^]*3 of 4 traces/) });
  expect(summary.objects()).toMatchObject([{ detectors: [{ name: "p.json", original: { auroc: 0.5 } }] }]);
});

test("a probe has no say on the traces that it was trained on", async () => {
  const save = (traces) =>
    writeFile("a.jsonl", jsonLines(...traces.map(({ turns, label }) => ({ text: turns[0].text, label }))));
  const probe = path.join(scratchFolder(), "p.probe.json");
  await run([
    "probe",
    "train",
    save(TRAINING.traces),
    "--model",
    TINY_MODEL,
    "--hook",
    TINY_HOOK,
    "--device",
    "cpu",
    "--out",
    probe,
  ]);
  const file = save([...TRAINING.traces.slice(0, 10), ...HELD_OUT.traces]);
  const [queue, report] = await Promise.all([
    review("queue", file, "--probe", probe, "--out-of-fold", "--device", "cpu", "--json"),
    run(["probe", "eval", probe, file, "--device", "cpu", "--json"]),
  ]);
  const [{ sources, disputes }] = queue.objects();
  const [{ auroc, scores }] = report.objects();
  expect(sources).toMatchObject([
    { traces: HELD_OUT.traces.length, auroc, note: expect.stringContaining("trained on 10 traces") },
    { name: "out-of-fold probe", traces: HELD_OUT.traces.length + 10 },
  ]);
  const objected = disputes.filter(({ reasons }) => reasons[0].startsWith("p says")).map(({ id }) => id);
  expect(objected.sort()).toEqual(
    scores
      .filter(({ margin, positive }) => margin > 0 !== positive)
      .map(({ id }) => id)
      .sort(),
  );
});

test("a review keeps to the fields that it began with", async () => {
  const file = writeFile("a.csv", "text,label,first\na,x,y\nb,x,x\n");
  const out = path.join(path.dirname(file), "out.csv");
  await review("start", file, "--label-field", "first");
  await review("vote", file, "0", "x", "--rater", "Lead", "--decide");
  const [other] = await Promise.all([
    review("summary", file, "--label-field", "label"),
    review("export", file, "--out", out),
  ]);
  expect(other).toMatchObject({ status: 1, stderr: expect.stringContaining('began with first as its "labelField"') });
  expect(readFileSync(out, "utf8")).toContain("a,x,x,y,changed");
});

test("a damaged line of a log is an error of each command that counts the votes", async () => {
  const file = writeFile("a.json", makeRows(2));
  await review("vote", file, "0", "aligned", "--rater", "Ann");
  appendFileSync(path.join(`${file}.reviews`, "Ann.jsonl"), '{"version":1,"id":"0","hash":"');
  const commands = [
    ["queue"],
    ["summary"],
    ["export", "--out", `${file}l`],
    ["send", "--rater", "Ann", "--out", `${file}.votes.json`],
  ];
  for (const result of await Promise.all(commands.map(([name, ...args]) => review(name, file, ...args))))
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("Line 2 of Ann.jsonl") });
});

test("--force replaces another file, and never the dataset", async () => {
  const file = writeFile("a.json", makeRows(2));
  const out = beside(file, "out.json", "Mine.");
  const refused = await review("export", file, "--out", out);
  expect([refused.status, refused.stderr, readFileSync(out, "utf8")]).toEqual([
    1,
    expect.stringContaining("--force"),
    "Mine.",
  ]);
  const forced = await Promise.all([out, file].map((name) => review("export", file, "--out", name, "--force")));
  expect(forced).toMatchObject([{ status: 0 }, { status: 1, stderr: expect.stringContaining("never replaced") }]);
  expect(readFileSync(out, "utf8")).toContain("unreviewed");
});
