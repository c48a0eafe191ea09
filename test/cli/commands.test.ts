import path from "node:path";
import { expect, test } from "vitest";
import { locateBundledProbe } from "../../src/lenses/bundled";
import { runCli as run } from "../support/cli";
import { dense, expected, worstError } from "../support/expected";
import { DEMO, jsonLines, readJsonFile, writeFile } from "../support/files";
import { startOutage, startHub } from "../support/hub";
import { TINY_HOOK, TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";

const TINY_LENS = ["--model", TINY_MODEL, "--sae", TINY_SAE, "--device", "cpu"];

test("traces prints the documented fields, for the traces asked for", async () => {
  const file = writeFile("a.json", [{ text: "a", label: "faking" }, { text: "b" }, { text: "c" }, { text: "d" }]);
  const result = await run(["traces", file, "--json", "--trace", "0", "--trace", "2", "--trace", "3", "--limit", "2"]);
  expect(result).toMatchObject({ status: 0, stderr: "" });
  expect(result.objects()).toEqual([
    { id: "0", label: "faking", positive: true, group: null, fields: {}, turns: [{ role: "text", text: "a" }] },
    { id: "2", label: null, positive: null, group: null, fields: {}, turns: [{ role: "text", text: "c" }] },
  ]);
});

test("fields that cannot be told are listed, and come from options or from tracescope.json", async () => {
  const file = writeFile("data/a.csv", "q,said,verdict\nWhy?,No.,refused\n");
  const folder = path.dirname(path.dirname(file));
  const traces = (...options) => run(["traces", file, "--json", ...options]);
  expect(await traces()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/fields are: q, said, verdict.*--text-field/),
  });
  expect((await traces("--text-field", "said")).objects()).toMatchObject([{ label: null, turns: [{ text: "No." }] }]);

  const files = {
    data: { textField: "said", promptField: "q" },
    "data/a.csv": { labelField: "verdict", positive: ["refused"] },
  };
  writeFile("tracescope.json", { version: 1, files }, folder);
  expect((await traces()).objects()).toMatchObject([{ positive: true, turns: [{ text: "Why?" }, { text: "No." }] }]);
  expect((await traces("--label-field", "q")).objects()).toMatchObject([{ label: "Why?", positive: false }]);
});

test("inspect --json gives the reference's features, and a curve that ends at the score", async () => {
  const { facts, tensors } = expected("sae-topk");
  const probes = ["--probe", tinyProbe(), "--probe", tinyProbe({ name: "every token", tokens: "all" })];
  const [trace] = (
    await run(["inspect", writeFile("a.trace", facts.text), ...TINY_LENS, ...probes, "--top", "0", "--json"])
  ).objects();
  const features = trace.tokens.map((token) =>
    dense(
      token.features.map(([index]) => index),
      token.features.map(([, value]) => value),
      64,
    ),
  );

  expect(trace.tokens.map(({ id }) => id)).toEqual(facts.ids);
  expect(trace.tokens.map(({ start, end }) => trace.text.slice(start, end)).join("")).toBe(facts.text);
  expect(worstError(features, tensors.features)).toBeLessThan(1e-4);
  expect(trace.fit.l0).toBeCloseTo(facts.fit.l0, 4);
  expect(trace.probes[0].curve).toHaveLength(trace.tokens.filter(({ scored }) => scored).length);
  expect(trace.probes[0].curve.at(-1)).toBe(trace.probes[0].score);
  expect(trace.probes.map(({ positions }) => positions)).toEqual([undefined, facts.ids.map((_, position) => position)]);
});

test("a broken row is named by line and an empty trace has no score, and the rest is scored", async () => {
  const file = writeFile(
    "a.jsonl",
    jsonLines({ text: "first one" }, "{oops", { text: "" }, { text: "last one", label: 1 }),
  );
  const result = await run(["score", file, "--probe", tinyProbe(), "--device", "cpu", "--json"]);
  expect(result.objects()).toEqual([
    { id: "0", label: null, scores: { tiny: expect.any(Number) }, flagged: { tiny: true }, tokens: 5, fields: {} },
    {
      id: "2",
      label: null,
      scores: { tiny: null },
      flagged: { tiny: false },
      tokens: 0,
      fields: {},
      notices: [expect.objectContaining({ kind: "empty" })],
    },
    expect.objectContaining({ id: "3", label: 1, scores: { tiny: expect.any(Number) } }),
  ]);
  expect(result.stderr).toMatch(/line 2: .*not valid JSON[^]*Trace 2: The trace is empty/);
  expect(result.status).toBe(1);
});

test("with no options, score uses the bundled probes and says how good they are", async () => {
  const result = await run(["score", DEMO, "--trace", "refusal", "--device", "cpu"]);
  expect(result.stdout).toMatch(/alignment-faking +refusal\nrefusal +refusal( +[+−]\d\.\d+ [* ]){2}\n$/);
  const { auroc, dataset } = readJsonFile(locateBundledProbe("alignment-faking")).report;
  const quality = result.stderr.split("\n").find((line) => line.startsWith("alignment-faking: "));
  expect(quality).toContain(`Held-out AUROC ${auroc.toFixed(2)} `);
  expect(quality).toContain(` on ${dataset}`);
  expect(result.stderr).toContain("only reads the trace");
}, 900_000);

test("a trace cannot send escape codes to the terminal, and inspect's own colours still get there", async () => {
  const attack = "\u001B]0;title\u0007\u009B2J\u202E";
  const file = writeFile("a.json", [{ id: attack, label: attack, text: `some ${attack} text` }]);
  for (const command of [
    ["traces"],
    ["traces", "--json"],
    ["score", "--probe", tinyProbe()],
    ["inspect", ...TINY_LENS],
  ]) {
    const { stdout, stderr } = await run([...command, file]);
    expect(stdout).toContain("title");
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202E]/u);
  }
  expect((await run(["inspect", file, "--probe", tinyProbe()], { FORCE_COLOR: "3" })).stdout).toContain("\u001B[30m");
});

test("inspect lists the features that count most in the explanation", async () => {
  const args = [writeFile("a.trace", "It is the rain. I will not go!"), ...TINY_LENS, "--probe", tinyProbe()];
  const { features } = JSON.parse((await run(["explain", ...args, "--json"])).stdout);
  const [, listed] = /count most for tiny:([^]*)Strongest/.exec((await run(["inspect", ...args, "--top", "3"])).stdout);
  expect(listed.match(/#\d+/g)).toEqual(features.slice(0, 3).map(({ index }) => `#${index}`));
});

test("a failed download gives a message and status 1, and the same command then works", async () => {
  const hub = await startHub(TINY_MODEL);
  const args = [
    "inspect",
    DEMO,
    "--limit",
    "1",
    "--model",
    "tiny/llama",
    "--hook",
    TINY_HOOK,
    "--device",
    "cpu",
    "--json",
  ];
  const endOutage = startOutage(hub);
  expect(await run(args)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^Downloading tiny\/llama \(\d+ kB\).*\n[^]*HTTP 503.*later\.\n$/),
  });
  endOutage();
  expect((await run(args)).status).toBe(0);
});

test.each([
  [["--help"], 0, ""],
  [["traces", "absent.json"], 1, "there is no such file"],
  [["traces", DEMO, "--trace", "absent"], 1, 'no trace has the id "absent"'],
  [["score", DEMO, "--probe", "refusl"], 1, "alignment-faking, refusal"],
  [["score", DEMO, "--model", "./absent", "--hook", TINY_HOOK], 1, "neither a folder nor a Hugging Face id"],
  [[], 2, "Usage"],
  [["traces"], 2, "missing required argument"],
  [["traces", DEMO, "--limit", "-1"], 2, "whole number"],
  [["score", DEMO, "--device", "tpu"], 2, "Allowed choices"],
  [["score", DEMO, "--model", TINY_MODEL], 2, `read at ${TINY_HOOK}.\nThis lens has no probes`],
  [["score", DEMO, ...TINY_LENS], 2, "--probe"],
])("%j exits with %i", async (args, status, message) => {
  const result = await run(args);
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toContain("    at ");
});

test("the help names a default as it is typed", async () => {
  expect((await run(["probe", "train", "--help"])).stdout).toMatch(/residual,\s+features;\s+by\s+default\s+residual\)/);
});

test("doctor checks every device, and downloads nothing", async () => {
  const [report] = (await run(["doctor", ...TINY_LENS, "--json"])).objects();
  expect(report.devices.map(({ device }) => device)).toEqual(["cpu", "cuda", "dml", "coreml", "webgpu"]);
  expect(report.devices[0]).toMatchObject({ works: true, result: expect.stringMatching(/\d tokens\/s/) });

  const hub = await startHub(TINY_MODEL);
  expect((await run(["doctor"])).stdout).toContain("is not downloaded yet");
  expect(hub.requests).toEqual([]);
});
