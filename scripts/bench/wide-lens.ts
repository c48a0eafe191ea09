/** A lens of the bundled one's width, with random weights and no blocks, and traces for it. It fills a cache in minutes. */
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { FIRST_INPUT } from "../../src/models/hook";
import { Random } from "../../src/stats/random";
import { range } from "../../src/stats/summary";
import { SafetensorsWriter } from "../../src/store/tensors/safetensors-writer";
import { scratch } from "./texts";

export const TOKENS = 200;
const [WIDTH, FIRING, VOCABULARY] = [576, 32, 8000];
/** The share of words that are drawn from the positives' own word list: in a positive trace, and in a negative one. */
const TELLING = { words: 40, positive: 0.04, negative: 0.015 };
/** The embeddings lie mostly in this many directions. Real activations are as correlated, and that slows a fit. */
const MAIN_DIRECTIONS = 48;

const random = new Random(1);
const noise = (count: number, scale = 1) => new Float32Array(count).map(() => scale * random.normal());
/** The last stands in for the characters of any other text, such as the passage that the editor takes its colours from. */
const wordAt = (id: number) => (id === VOCABULARY - 1 ? "\uFFFD" : `w${id.toString(36).padStart(3, "0")}`);

async function writeTensors(file: string, tensors: Record<string, [Float32Array, ...number[]]>): Promise<void> {
  const writer = new SafetensorsWriter(file);
  for (const [name, [values, ...rowShape]] of Object.entries(tensors)) await writer.append(name, values, ...rowShape);
  await writer.finish({});
  writer.dispose();
}

function embeddings(): Float32Array {
  const main = range(MAIN_DIRECTIONS).map(() => noise(WIDTH));
  const table = noise(VOCABULARY * WIDTH);
  for (let word = 0; word < VOCABULARY; word++) {
    main.forEach((direction, rank) => {
      const share = random.normal() / Math.sqrt(1 + rank);
      for (let at = 0; at < WIDTH; at++) table[word * WIDTH + at] += share * direction[at];
    });
  }
  return table;
}

export async function writeLens(features: number, parent = scratch): Promise<{ model: string; sae: string }> {
  const [model, sae] = ["wide", "wide-sae"].map((name) => path.join(parent, `${name}-${features}`));
  [model, sae].forEach((folder) => mkdirSync(folder));
  const config = { model_type: "llama", hidden_size: WIDTH, intermediate_size: 1, num_attention_heads: 9 };
  writeFileSync(
    path.join(model, "config.json"),
    JSON.stringify({ ...config, num_hidden_layers: 1, vocab_size: VOCABULARY, tie_word_embeddings: true }),
  );
  const vocab = Object.fromEntries(range(VOCABULARY).map((id) => [wordAt(id), id]));
  writeFileSync(
    path.join(model, "tokenizer.json"),
    JSON.stringify({
      added_tokens: [],
      pre_tokenizer: { type: "Whitespace" },
      model: { type: "BPE", vocab, merges: [], ignore_merges: true },
    }),
  );
  await writeTensors(path.join(model, "model.safetensors"), {
    "model.embed_tokens.weight": [embeddings(), WIDTH],
    "model.norm.weight": [new Float32Array(WIDTH).fill(1)],
  });

  const metadata = { sae_lens_version: "6.0.0", hook_name: FIRST_INPUT, prepend_bos: false };
  const maths = { architecture: "topk", k: FIRING, apply_b_dec_to_input: true, normalize_activations: "none" };
  writeFileSync(path.join(sae, "cfg.json"), JSON.stringify({ d_in: WIDTH, d_sae: features, ...maths, metadata }));
  await writeTensors(path.join(sae, "sae_weights.safetensors"), {
    W_enc: [noise(WIDTH * features), features],
    W_dec: [noise(features * WIDTH), WIDTH],
    b_enc: [new Float32Array(features)],
    b_dec: [new Float32Array(WIDTH)],
  });
  return { model, sae };
}

export function writeTraces(count: number): string {
  const rows = range(count).map((index) => {
    const label = index % 2;
    const isTelling = () => random.next() < (label ? TELLING.positive : TELLING.negative);
    const words = range(TOKENS).map(() => wordAt(random.below(isTelling() ? TELLING.words : VOCABULARY)));
    return `${JSON.stringify({ text: words.join(" "), label, source: index % 5 })}\n`;
  });
  const file = path.join(scratch, `wide-${count}.jsonl`);
  writeFileSync(file, rows.join(""));
  return file;
}
