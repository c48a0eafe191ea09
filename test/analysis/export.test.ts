import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { exportReadings } from "../../src/analysis/export";
import { dense, expected, readTensors, worstError } from "../support/expected";
import { readJsonFile, scratchFolder } from "../support/files";
import { open, TINY, toTurns } from "../support/lens";

const { facts, tensors } = expected("llama");
const sae = expected("sae-topk");
const getTrace = (id, trace, positive = null) => ({ id, label: positive, positive, turns: toTurns(trace) });

async function exported(traces, options, lens = TINY) {
  const out = path.join(scratchFolder(), "out.safetensors");
  const report = await exportReadings(
    await open(lens),
    traces,
    { out, what: "activations", pooling: "none", ...options },
    {},
  );
  expect(readdirSync(path.dirname(out))).toEqual(["out.safetensors", "out.safetensors.json"]);
  return { report, file: readTensors(out), beside: readJsonFile(`${out}.json`) };
}

test("per token, the export has the reference's activations at each hook, with ids, spans and labels", async () => {
  const traces = [getTrace("long", facts[0].trace, true), getTrace("chat", facts[1].trace)];
  const { file, beside } = await exported(traces, {}, { ...TINY, otherHooks: ["final_norm"] });
  const inChat = (values) => values.filter((_, row) => file.trace[row] === 1);

  expect(worstError(file.activations, [...tensors[0], ...tensors[1]])).toBeLessThan(1e-4);
  expect(
    worstError(
      file["activations.final_norm"].filter((_, row) => row % 9 === 0 && file.trace[row] === 0),
      tensors.final_norm,
    ),
  ).toBeLessThan(1e-4);
  expect(file.token_ids).toEqual([...facts[0].ids, ...facts[1].ids]);
  expect(inChat(file.scored)).toEqual(facts[1].scored.map(Number));
  expect(beside.traces[1].text.slice(...inChat(file.spans)[0])).toBe("<|im_start|>");
  expect([file.labels, beside.traces.map(({ id }) => id)]).toEqual([
    [1, -1],
    ["long", "chat"],
  ]);
});

test("per token, features are sparse", async () => {
  const { file } = await exported([getTrace("a", sae.facts.text)], { what: "features" });
  const rows = file.feature_counts.map((count) =>
    dense(file.feature_indices.splice(0, count), file.feature_values.splice(0, count), 64),
  );
  expect(worstError(rows, sae.tensors.features)).toBeLessThan(1e-4);
});

const POOLS = {
  mean: (values) => values.reduce((a, b) => a + b) / values.length,
  max: (values) => Math.max(...values),
  last: (values) => values.at(-1),
};
const pooled = (rows, pooling) => rows[0].map((_, column) => POOLS[pooling](rows.map((row) => row[column])));

test.each(Object.keys(POOLS))(
  "%s pooling covers the scored tokens, and a trace with none is left out and named",
  async (pooling) => {
    const activations = await exported(
      [getTrace("unscored", [{ role: "user", content: "Hello" }]), getTrace("chat", facts[1].trace, false)],
      { pooling },
    );
    const features = await exported([getTrace("a", sae.facts.text)], { pooling, what: "features" });

    expect(
      worstError(activations.file.activations, [
        pooled(
          tensors[1].filter((_, position) => facts[1].scored[position]),
          pooling,
        ),
      ]),
    ).toBeLessThan(1e-4);
    expect(worstError(features.file.features, [pooled(sae.tensors.features.slice(1), pooling)])).toBeLessThan(1e-4);
    expect([activations.file.labels, activations.report.problems]).toEqual([
      [0],
      [expect.stringContaining("Trace unscored was left out")],
    ]);
  },
);

test("an export cannot take a trace file's name, and one that is cancelled leaves nothing", async () => {
  const [analyser, folder, button] = [await open(TINY), scratchFolder(), new AbortController()];
  const run = (name, task = {}) =>
    exportReadings(
      analyser,
      [getTrace("a", "some text")],
      { out: path.join(folder, name), what: "activations", pooling: "none" },
      task,
    );
  await expect(run("gold.json")).rejects.toThrow("has to end in .safetensors");
  await expect(run("a.safetensors", { signal: button.signal, onProgress: () => button.abort() })).rejects.toMatchObject(
    { name: "AbortError" },
  );
  expect(readdirSync(folder)).toEqual([]);
});
