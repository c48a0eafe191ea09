/** Probes of every pooling and input, for the manual's NumPy recipe. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll } from "vitest";
import { openSession } from "../../src/api";
import { POOLINGS } from "../../src/probes/probe-file";
import { copyWith, fixture, scratchFolder, writeFile } from "../support/files";
import { TINY_MODEL, TINY_SAE, tinyProbe, weights } from "../support/lens";
import { readCodeBlocks } from "../support/manual";

export const RECORDING = fixture("recipe.json");
export const [RECIPE, CHECK] = readCodeBlocks("docs/probes.md", "python").filter((code) => code.includes("score("));

const model = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 2048 } });
const features = Array.from({ length: 40 }, (_, index) => (index * 7) % 48);
const INPUTS = {
  activations: { weights: weights(32) },
  "some features": { input: "features", sae: TINY_SAE, features, weights: weights(40) },
  "all tokens": { tokens: "all", weights: weights(32) },
};
const attend = (count) => ({ query: weights(count).reverse(), ...(count === 40 && { window: 5 }) });

export const CASES = Object.fromEntries(
  POOLINGS.flatMap((pooling) =>
    Object.entries(INPUTS).map(([name, probe]) => [
      `${pooling} of ${name}`,
      { model, pooling, ...probe, ...(pooling === "attention" && attend(probe.weights.length)) },
    ]),
  ),
);

const session = openSession({ device: "cpu", onMessage: () => undefined });
afterAll(() => session.close());

/** In a new folder, under the names that the manual uses. */
export async function writeVectors(name) {
  const folder = scratchFolder();
  const probe = writeFile("mine.probe.json", readFileSync(tinyProbe(CASES[name])), folder);
  return { folder, ...(await session.writeTestVectors({ probe, out: path.join(folder, "vectors.safetensors") })) };
}
