/** Writes the embeddings of the bundled SAE's descriptions beside it, so that a first search has none to compute. */
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { readDescriptions } from "../src/analysis/descriptions/sources";
import { embedInto, listSearchedTexts } from "../src/analysis/search/by-meaning";
import { Embedder } from "../src/analysis/search/embedder";
import { EMBEDDINGS_FILE, formatEmbeddings, type PackedEmbeddings } from "../src/analysis/search/embeddings";
import { BUNDLED_SAE_FOLDER } from "../src/lenses/bundled";
import { BUNDLED_PARTS, TASK, withLens } from "./with-lens";

void withLens(BUNDLED_PARTS, async ({ lens }) => {
  await readDescriptions(lens);
  const embedder = await Embedder.open(TASK);
  const packed: PackedEmbeddings = new Map();
  await embedInto(packed, [...new Set(listSearchedTexts(lens).flat())], embedder, TASK).finally(() => embedder.stop());
  await writeFile(path.join(BUNDLED_SAE_FOLDER, EMBEDDINGS_FILE), formatEmbeddings(packed));
});
