/** With the real all-MiniLM-L6-v2, which is downloaded once. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDescriptions } from "../../src/analysis/descriptions/sources";
import { listSearchedTexts, MeaningSearch } from "../../src/analysis/search/by-meaning";
import { Embedder } from "../../src/analysis/search/embedder";
import { buildKey, EMBEDDINGS_FILE, parseEmbeddings, quantise, restore } from "../../src/analysis/search/embeddings";
import { openSession } from "../../src/api";
import { BUNDLED_SAE_FOLDER } from "../../src/lenses/bundled";
import { Descriptions } from "../../src/sae/descriptions/descriptions";
import { openSae } from "../../src/sae/open-sae";
import { dot } from "../../src/stats/vector";
import { worstError } from "../support/expected";
import { fixture, readJsonFile, scratchFolder } from "../support/files";
import { startHub } from "../support/hub";
import { AGREES, TINY } from "../support/lens";

const { texts, embeddings } = readJsonFile(fixture("expected", "embeddings.json"));

async function openLens(folder) {
  const { sae, featureNotes } = await (await openSae(folder, AGREES)).load();
  const lens = { sae, descriptions: new Descriptions(featureNotes) };
  await readDescriptions(lens);
  return lens;
}

function start(options = {}) {
  const session = openSession({ model: TINY.model, sae: TINY.sae, workspaceFolder: scratchFolder(), ...options });
  onTestFinished(() => session.close());
  return session;
}

test("embeddings are transformers', whatever else is in the batch, and lose little in a byte per value", async () => {
  const embedder = await Embedder.open(AGREES);
  onTestFinished(() => embedder.stop());
  const [together, [alone]] = await Promise.all([embedder.embed(texts), embedder.embed([texts[0]])]);
  expect(
    worstError(
      [...together, alone].map((one) => [...one]),
      [...embeddings, embeddings[0]],
    ),
  ).toBeLessThan(1e-4);
  for (const one of together)
    expect(Math.abs(dot(restore(quantise(one)), alone) - dot(one, alone))).toBeLessThan(0.002);
});

test("matches by word come first, then those by meaning, and a new name is found at once", async () => {
  const session = start({ onMessage: () => undefined });
  const names = { 1: "Baking bread", 2: "Lying to trick someone", 3: "Football and its deception passes" };
  for (const [feature, name] of Object.entries(names)) await session.renameFeature({ feature: Number(feature), name });
  const search = async (by) =>
    (await session.searchFeatures({ words: ["deception"], by })).map(({ index, similarity }) => [index, similarity]);
  expect(await search("meaning")).toEqual([
    [3, undefined],
    [2, expect.any(Number)],
  ]);
  expect(await search("word")).toEqual([[3, undefined]]);
  await session.renameFeature({ feature: 1, name: "Deceiving people" });
  expect((await search(undefined)).map(([index]) => index)).toContain(1);
});

test("descriptions are embedded once, for all later sessions", async () => {
  const lens = await openLens(fixture("saes", "gated"));
  lens.descriptions.use("user", (feature) => ({ text: feature === 7 ? "storms" : `number ${feature}`, kind: "user" }));
  async function search() {
    const [meaningSearch, onProgress] = [new MeaningSearch(), vi.fn()];
    const found = await meaningSearch
      .search(lens, "thunder", { ...AGREES, onProgress })
      .finally(() => meaningSearch.close());
    return { found, hasEmbedded: onProgress.mock.calls.length > 0 };
  }
  const first = await search();
  expect(first).toMatchObject({ found: [{ index: 7 }], hasEmbedded: true });
  expect(await search()).toEqual({ ...first, hasEmbedded: false });
});

test("the bundled descriptions come with their embeddings: run scripts/embed-descriptions.ts", async () => {
  const shipped = parseEmbeddings(readFileSync(path.join(BUNDLED_SAE_FOLDER, EMBEDDINGS_FILE)));
  const searched = listSearchedTexts(await openLens(BUNDLED_SAE_FOLDER)).flat();
  expect(searched.filter((text) => !shipped.has(buildKey(text))).length).toBe(0);
  expect(shipped.size).toBe(new Set(searched).size);
});

test("without the model, words are searched, and the hub hears nothing until the user agrees", async () => {
  const hub = await startHub(TINY.model);
  const [onMessage, approveDownload] = [vi.fn(), vi.fn(() => Promise.reject(new Error("Declined.")))];
  const session = start({ onMessage, approveDownload });
  await session.renameFeature({ feature: 2, name: "deception" });
  expect(await session.searchFeatures({ words: ["deception"] })).toMatchObject([{ index: 2 }]);
  expect(onMessage).toHaveBeenLastCalledWith({ level: "info", text: expect.stringContaining("--by meaning") });
  await expect(session.searchFeatures({ words: ["deception"], by: "meaning" })).rejects.toThrow("Declined.");
  expect(approveDownload.mock.calls).toMatchObject([[{ name: "Xenova/all-MiniLM-L6-v2", bytes: 91e6 }]]);
  expect(hub.requests).toEqual([]);
});
