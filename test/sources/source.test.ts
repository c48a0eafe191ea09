import { cpSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadSetup } from "../../src/analysis/setup";
import { Reader } from "../../src/readings/reader";
import { LocalSource } from "../../src/sources/local";
import { withSae } from "../../src/sources/with-sae";
import { dense, worstError } from "../support/expected";
import { fixture, scratchFolder } from "../support/files";
import { AGREES, open, TINY, TINY_HOOK, tinyProbe } from "../support/lens";

const SHARDED = { model: fixture("models", "llama-3"), hook: "blocks.0.hook_resid_post" };

test.each(["topk", "standard"])(
  "the %s SAE gives the same features for activations that are handed to it",
  async (name) => {
    const { lens, source: fused } = await open({ ...TINY, sae: fixture("saes", name) });
    const bare = await LocalSource.open((await open({ model: TINY.model, hook: TINY_HOOK })).lens, { device: "cpu" });
    const handed = withSae(bare, lens, { device: "cpu" });
    onTestFinished(() => handed.dispose());
    const input = { tokens: Array.from({ length: 150 }, (_, id) => ({ id })), leadingSpecials: 0 };
    const [own, reference] = await Promise.all(
      [handed, fused].map((source) => new Reader(source).read(input, { priority: "batch" })),
    );
    const getNumbers = (row) => [...dense(row.featureIndices, row.featureValues, 64), row.squaredError];
    expect(worstError(own.map(getNumbers), reference.map(getNumbers))).toBeLessThan(1e-5);
  },
);

test("a probe fits a lens that also reads deeper shards, and one that has no weights loaded", async () => {
  const { lens } = await open(SHARDED);
  const probes = [tinyProbe({ ...SHARDED, fingerprints: { model: lens.model.fingerprint } })];
  const deeper = await open({ probes, otherHooks: ["blocks.2.hook_resid_post"] });
  expect(deeper.lens.weights.fingerprint).not.toBe(lens.weights.fingerprint);
  expect(deeper.probes).toHaveLength(1);
  const described = await loadSetup({ probes }, AGREES, "dump");
  expect([described.lens.weights, described.lens.fingerprint]).toEqual([undefined, lens.fingerprint]);
});

test("a folder without weights describes its model, and has no fingerprint", async () => {
  const model = scratchFolder();
  cpSync(SHARDED.model, model, { recursive: true });
  for (const name of readdirSync(model).filter((file) => file.endsWith(".safetensors"))) rmSync(path.join(model, name));
  const { lens } = await loadSetup({ ...SHARDED, model }, AGREES, "dump");
  expect(lens.model).toMatchObject({ width: 32, blocks: 3, context: 96, vocabulary: 400, fingerprint: undefined });
});
