/** The manual's Python, run on the files that Trace Scope writes. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runCli } from "../support/cli";
import { copyWith, scratchFolder, writeFile } from "../support/files";
import { HOSTILE_TRACES, WITH_EMOJI } from "../support/hostile-traces";
import { TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";
import { readCodeBlocks } from "../support/manual";
import { CASES, CHECK, RECIPE, RECORDING, writeVectors } from "./recipe";

const runPython = (cwd, ...parts) =>
  JSON.parse(execFileSync(process.env.PYTHON ?? "python3", ["-c", parts.join("\n")], { cwd, encoding: "utf8" }));

test("the recipe gives the whole curve of every pooling", async () => {
  const scores = {};
  for (const name of Object.keys(CASES)) {
    const { folder, score } = await writeVectors(name);
    scores[name] = runPython(folder, RECIPE, CHECK, "print(curve[-1])");
    expect(score, name).toBeCloseTo(scores[name], 4);
  }
  if (process.env.RECORD) writeFileSync(RECORDING, `${JSON.stringify({ recipe: RECIPE, scores }, null, 2)}\n`);
});

async function writeTable(command, out) {
  const folder = scratchFolder();
  const model = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 2048 } });
  const lens = ["--probe", tinyProbe({ model }), "--sae", TINY_SAE, "--device", "cpu"];
  const file = writeFile("traces.jsonl", HOSTILE_TRACES, folder);
  const { status, stderr, objects } = await runCli([command, file, "--json", "--out", out, ...lens], {}, folder);
  expect(status, stderr).toBe(0);
  return { folder, rows: objects() };
}

test("a token's span is Python's index into its text", async () => {
  const { folder, rows } = await writeTable("inspect", "tokens.parquet");
  const [check] = readCodeBlocks("docs/command-line.md", "python").filter((code) => code.includes("tokens.parquet"));
  const read = runPython(folder, check, "print(tokens.to_json(orient='records', double_precision=15))");
  expect(read[0].text).toContain(WITH_EMOJI);
  expect(read.map(({ token, features }) => [token, features])).toEqual(
    rows.flatMap(({ tokens }) => tokens.map(({ text, features }) => [text, features.map(([index]) => index)])),
  );
});

test("pandas reads the scores with their types", async () => {
  const { folder } = await writeTable("score", "scores.parquet");
  const code = "import pandas as pd; print(pd.read_parquet('scores.parquet').to_json(orient='records'))";
  expect(runPython(folder, code)).toMatchObject([
    { id: "=1+1", label: 1, "fields.note": "@SUM(A1)", "fields.meta.ok": true, "fields.mixed": "7" },
    { label: 0, "fields.note": null, "fields.meta.cost": 0.5 },
    { id: "007", label: null, "scores.tiny": null, "flagged.tiny": false, tokens: 0 },
  ]);
});
