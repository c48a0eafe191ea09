import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { runCli as run } from "../support/cli";
import { readContents, runOnFullDisk } from "../support/faults";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { startHub } from "../support/hub";
import { labelledFile, labelledRows } from "../support/labelled";
import { TINY_HOOK, TINY_MODEL, TINY_SAE } from "../support/lens";

const LENS = ["--model", TINY_MODEL, "--hook", TINY_HOOK, "--device", "cpu"];

describe.skipIf(process.platform === "win32")("on a full disk", () => {
  const withLongIds = jsonLines(...labelledRows(4).map((row) => ({ ...row, id: row.id.padEnd(20_000, "x") })));

  test.each([
    ["its tensors", labelledFile(), "none", "out.safetensors:"],
    ["its list of traces", withLongIds, "mean", "out.safetensors.json:"],
  ])("an export with no room for %s says so, and leaves the earlier export whole", async (_, rows, pooling, name) => {
    const folder = scratchFolder();
    const options = [...LENS, "--out", path.join(folder, "out.safetensors"), "--pooling", pooling];
    expect((await run(["export", writeFile("a.jsonl", labelledFile(2, 9)), ...options])).status).toBe(0);
    const before = readContents(folder);
    const { status, stderr } = await runOnFullDisk(["export", writeFile("b.jsonl", rows), ...options]);
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining(`Cannot write ${path.join(folder, name)} the file is larger`),
    ]);
    expect(readContents(folder)).toEqual(before);
  });

  test("a file that has to be unpacked is not listed in part, and the disk gets the blame", async () => {
    const folder = scratchFolder();
    writeFile("a.jsonl", labelledFile(2), folder);
    writeFile("b.jsonl.gz", gzipSync(labelledFile(900)), folder);
    for (const source of [folder, path.join(folder, "b.jsonl.gz")]) {
      const { status, stdout, stderr } = await runOnFullDisk(["traces", source]);
      expect([status, stdout, stderr]).toEqual([1, "", expect.stringContaining("Cannot write a working copy in")]);
    }
  });

  test("output that is redirected to a file is not cut short in silence", async () => {
    const file = writeFile("a.jsonl", jsonLines({ text: "on ".repeat(1000) }));
    const shell = ["sh", "-c", 'ulimit -f 1 && exec "$@" > out.json', "sh"];
    const { status, stderr } = await run(["traces", file, "--json"], {}, scratchFolder(), shell);
    expect([status, stderr]).toEqual([1, expect.stringContaining("Cannot write the output: the file is larger")]);
  });

  const SAE = ["--model", TINY_MODEL, "--sae", TINY_SAE];

  test.each([
    ["a.probe.json", ["probe", "train", "a.jsonl", ...LENS, "--out", "a.probe.json"]],
    ["tracescope.names.jsonl", ["features", "rename", "3", "rain", ...SAE]],
    ["tracescope.descriptions.jsonl", ["features", "import", "a.csv", "--made-for-this-sae", ...SAE]],
  ])("with no room for a new %s, the earlier one stays whole", async (name, args) => {
    const cwd = scratchFolder();
    writeFile("a.jsonl", labelledFile(20), cwd);
    writeFile("a.csv", "feature,description\n3,rain\n", cwd);
    expect((await run(args, {}, cwd)).status).toBe(0);
    const before = readContents(cwd);
    const { status, stderr } = await runOnFullDisk(args, { room: 0, cwd });
    expect([status, stderr]).toEqual([1, expect.stringMatching(`Cannot write .*${name}: the file is larger`)]);
    expect(readContents(cwd)).toEqual(before);
  });

  test("a model's download names its size, and goes on once there is room", async () => {
    const hub = await startHub(TINY_MODEL);
    const out = path.join(scratchFolder(), "out.safetensors");
    const args = ["export", writeFile("a.jsonl", labelledFile(2)), ...LENS.with(1, "tiny/llama"), "--out", out];
    const { status, stderr } = await runOnFullDisk(args, { room: 40_960 });
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/Cannot write tiny\/llama\/model.safetensors \(\d+ kB\) to /),
    ]);
    expect((await run(args)).status).toBe(0);
    expect(hub.requests.findLast(({ host }) => host === "storage").range).toBe("bytes=40960-");
  });
});
