import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { jsonLines, ROOT, scratchFolder, writeFile } from "../support/files";
import { TINY_HOOK, TINY_MODEL } from "../support/lens";
import { HELD_OUT, REFERENCE, TRAINING } from "../support/training";

const folder = scratchFolder();
const LENS = ["--model", TINY_MODEL, "--hook", TINY_HOOK, "--device", "cpu"];

const probe = (...args) =>
  new Promise((resolve) =>
    execFile(
      process.execPath,
      [path.join(ROOT, "dist/cli/main.js"), "probe", ...args],
      { cwd: folder },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

/** With a field whose values would clear the terminal. */
function save(name, traces) {
  const rows = traces.map(({ turns, label }, at) => ({ text: turns[0].text, label, shelf: `\x1b[2J${at % 3}` }));
  return path.basename(writeFile(name, jsonLines(...rows), folder));
}

const [first, second] = [save("a.jsonl", TRAINING.traces.slice(0, 30)), save("b.jsonl", TRAINING.traces.slice(30))];
const heldOut = save("c.jsonl", HELD_OUT.traces);

test("a probe that is trained on two files evaluates to scikit-learn's figures", async () => {
  const { c, aurocs } = REFERENCE.probes;
  const trained = await probe("train", first, second, ...LENS, "--c", String(c), "--out", "p.probe.json");
  expect(trained).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^The probe \(AUROC.*\n[^]*60 traces, 30 of them positive, in 60 groups[^]*␛\[2J0/),
  });
  expect(trained.stdout).toMatch(/^Probe +0\.\d{3} \(.*\) +p\nlength +0\.\d{3} /m);
  expect(trained.stdout).not.toContain("\x1b[2J");

  const { stdout } = await probe("eval", "p.probe.json", heldOut, "--device", "cpu", "--json", "--html", "r.html");
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({
    ...{ probe: "p", traces: 40, positives: 20, auroc: expect.closeTo(aurocs.probe, 9), interval: { length: 2 } },
    controls: {
      length: { auroc: expect.closeTo(aurocs.length, 9) },
      tfidf: { auroc: expect.closeTo(aurocs.tfidf, 9) },
    },
  });
  expect(readFileSync(path.join(folder, "r.html"), "utf8")).toContain(report.verdict);
});

test("sweep and compare print their tables", async () => {
  expect((await probe("sweep", first, ...LENS, "--layers", "0,2")).stdout).toMatch(
    /^2 +blocks\.2\S+ +0\.\d{3} \([^]*chosen inside the folds\n.*\nLogistic regression +0\.\d{3} \(/m,
  );
  expect((await probe("compare", first, second, ...LENS)).stdout).toMatch(
    /Cosines[^]*^a\.jsonl +1\.000 +−?0\.\d{3} \(null 0\.\d{3}\)[^]*Transfer/m,
  );
});

test.each([
  [[first], 2, /--out NAME\.probe\.json/],
  [[first, "--out", second], 2, /has to be called NAME\.probe\.json/],
  [[first, "--out", "q.probe.json", "--html", second], 2, /has to end in \.html/],
  [[first, "--out", "q.probe.json", "--pooling", "median"], 2, /mean, last/],
  [[first, "--out", "q.probe.json", "--limit", "6"], 1, /too few traces/],
])("train %j ends with status %i, and writes nothing", async (args, status, message) => {
  expect(await probe("train", ...args, ...LENS)).toEqual({
    status,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(path.join(folder, "q.probe.json"))).toBe(false);
});

test("a probe that is trained with --layers has the hook and the figure of a sweep's choice", async () => {
  const args = [first, second, "--model", TINY_MODEL, "--device", "cpu", "--layers", "0,1,2", "--json"];
  const { hook, auroc, interval } = JSON.parse((await probe("sweep", ...args)).stdout).chosen.logistic;
  await probe("train", ...args, "--out", "swept.probe.json");
  const saved = JSON.parse(readFileSync(path.join(folder, "swept.probe.json"), "utf8"));
  expect(saved).toMatchObject({ hook, report: { auroc, interval } });
});

test("a label that reads as no answer counts only where --negative names it", async () => {
  const file = save(
    "e.jsonl",
    HELD_OUT.traces.map((trace) => ({ ...trace, label: trace.positive ? "ok" : "error" })),
  );
  const args = ["train", file, ...LENS, "--no-save", "--json", "--positive", "ok"];
  expect((await probe(...args)).stderr).toMatch(/non-answer: "error" \(20\).*--negative/);
  expect(JSON.parse((await probe(...args, "--negative", "error")).stdout)).toMatchObject({ traces: 40 });
});
