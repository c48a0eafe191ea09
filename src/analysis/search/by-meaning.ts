import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Lens } from "../../lenses/lens";
import { parseFeatureIndex } from "../../protocol/features";
import { isWritten } from "../../sae/descriptions/descriptions";
import type { Sae } from "../../sae/sae";
import { range } from "../../stats/summary";
import { dot } from "../../stats/vector";
import { BoundedCache } from "../../store/bounded-cache";
import type { DownloadHost } from "../../store/hub/repository";
import { cacheFolder } from "../../store/paths";
import type { TaskContext } from "../../store/progress";
import { requireSae } from "../features/index-features";
import { Embedder } from "./embedder";
import {
  buildKey,
  EMBEDDINGS_FILE,
  formatEmbeddings,
  type PackedEmbeddings,
  parseEmbeddings,
  quantise,
  restore,
} from "./embeddings";

export interface Similar {
  readonly index: number;
  /** The largest cosine between the query and one of the feature's descriptions. */
  readonly similarity: number;
}

const MOST_FOUND = 25;
/** Unrelated phrases mostly stay under this. */
const LEAST_SIMILARITY = 0.35;
const BATCH_TEXTS = 32;
const CACHE_BYTES = 256e6;

/** For each feature, what is written about it, or else the tokens that it fired on in training. */
export function listSearchedTexts(lens: Lens): string[][] {
  return range(requireSae(lens).network.features).map((feature) => {
    const all = lens.descriptions.all(feature);
    const written = all.filter(isWritten);
    const searched = written.length > 0 ? written : all.filter(({ kind }) => kind === "sae");
    return searched.flatMap(({ text, note }) => (note ? [text, note] : text));
  });
}

/** Adds the texts' embeddings as they come. Texts of one length go together, so that little is padded. */
export async function embedInto(
  packed: PackedEmbeddings,
  texts: readonly string[],
  embedder: Embedder,
  task: TaskContext,
) {
  const ordered = texts.toSorted((a, b) => a.length - b.length);
  for (let done = 0; done < ordered.length; done += BATCH_TEXTS) {
    task.signal?.throwIfAborted();
    task.onProgress?.({ title: "Embedding descriptions for the search", done, total: ordered.length });
    const batch = ordered.slice(done, done + BATCH_TEXTS);
    (await embedder.embed(batch)).forEach((embedding, at) => packed.set(buildKey(batch[at]), quantise(embedding)));
  }
}

/** Finds the features whose descriptions are nearest in meaning to a query. It holds the embeddings of one SAE. */
export class MeaningSearch {
  private embedder?: Embedder;
  private held = { sae: "", byText: new Map<string, Float32Array>() };
  private queue: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  /** Whether it can search with no download. */
  async isReady(): Promise<boolean> {
    return this.embedder !== undefined || Embedder.isDownloaded();
  }

  /** The nearest first. One at a time, so that no text is embedded twice. A query with no words only prepares the next. */
  search(lens: Lens, query: string, host: DownloadHost): Promise<Similar[]> {
    const found = this.queue
      .then(() => this.findSimilar(lens, query, host))
      .finally(() => this.isClosed && this.close());
    this.queue = found.catch(() => undefined);
    return found;
  }

  close(): void {
    this.isClosed = true;
    this.embedder?.stop();
  }

  private async findSimilar(lens: Lens, query: string, host: DownloadHost): Promise<Similar[]> {
    host.signal?.throwIfAborted();
    const texts = listSearchedTexts(lens);
    const embedder = (this.embedder ??= await Embedder.open(host));
    const [[asked], byText] = await Promise.all([
      embedder.embed([query]),
      this.findEmbeddings(requireSae(lens), texts.flat(), embedder, host),
    ]);
    if (!query.trim() || parseFeatureIndex(query) !== undefined) return [];
    const measure = (text: string) => dot(byText.get(text) ?? new Float32Array(), asked);
    return texts
      .map((own, index) => ({ index, similarity: Math.max(...own.map(measure)) }))
      .filter(({ similarity }) => similarity >= LEAST_SIMILARITY)
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, MOST_FOUND);
  }

  private async findEmbeddings(sae: Sae, texts: readonly string[], embedder: Embedder, task: TaskContext) {
    if (this.held.sae !== sae.fingerprint) this.held = { sae: sae.fingerprint, byText: new Map() };
    const { byText } = this.held;
    const lacking = [...new Set(texts.filter((text) => !byText.has(text)))].map((text) => ({
      text,
      key: buildKey(text),
    }));
    if (lacking.length === 0) return byText;

    const cache = new BoundedCache(path.join(cacheFolder(), "embeddings"), CACHE_BYTES);
    const cached = parseEmbeddings((await cache.read(sae.fingerprint))?.at(0) ?? Buffer.alloc(0));
    const beside = await readBeside(sae);
    const missing = lacking.filter(({ key }) => !beside.has(key) && !cached.has(key)).map(({ text }) => text);
    if (missing.length > 0)
      await embedInto(cached, missing, embedder, task).finally(() =>
        cache.write(sae.fingerprint, [formatEmbeddings(cached)]),
      );
    for (const { text, key } of lacking) {
      const quantised = beside.get(key) ?? cached.get(key);
      if (quantised) byText.set(text, restore(quantised));
    }
    return byText;
  }
}

async function readBeside({ name }: Sae): Promise<PackedEmbeddings> {
  const none = Buffer.alloc(0);
  return parseEmbeddings(
    path.isAbsolute(name) ? await readFile(path.join(name, EMBEDDINGS_FILE)).catch(() => none) : none,
  );
}
