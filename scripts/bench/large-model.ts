import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { describeNetwork } from "../../src/models/architectures";
import { type Weight, listWeights } from "../../src/models/network";
import { installPath } from "../../src/store/paths";
import { valueCount } from "../../src/store/tensors/tensor";
import { formatBytes } from "../../src/store/units";
import { startAsEditor } from "./editor";
import { measureMilliseconds, readPeakMemory, type Result } from "./measure";
import { madeUpTexts, scratch } from "./texts";

const BLOCKS = 8;
const MEMORY_BYTES = 4e9;

/** Gemma 3 27B, but for its number of blocks and its vocabulary. */
const CONFIG = {
  model_type: "gemma3_text",
  ...{ hidden_size: 5376, intermediate_size: 21_504, num_attention_heads: 32, num_key_value_heads: 16, head_dim: 128 },
  ...{ query_pre_attn_scalar: 168, sliding_window: 1024, rope_scaling: { rope_type: "linear", factor: 8 } },
  ...{ num_hidden_layers: BLOCKS, vocab_size: 400 },
};

/** Writes random bf16 weights of about ±0.01, and gives their size. */
async function writeWeights(file: string, weights: readonly Weight[]): Promise<number> {
  let bytes = 0;
  const entries = weights.map(({ name, shape }) => [
    name,
    { dtype: "BF16", shape, data_offsets: [bytes, (bytes += 2 * valueCount(shape))] },
  ]);
  const json = JSON.stringify(Object.fromEntries(entries));
  const header = Buffer.from(json.padEnd(Math.ceil(json.length / 8) * 8));
  const noise = Buffer.from(
    crypto.getRandomValues(new Uint16Array(32_749)).map((bits) => (bits & 0x807f) | 0x3c00).buffer,
  );
  const block = Buffer.concat(new Array<Buffer>(256).fill(noise));
  function* content() {
    yield Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
    yield header;
    for (let left = bytes; left > 0; left -= block.length) yield block.subarray(0, left);
  }
  await writeFile(file, content());
  return bytes;
}

/** Reads about 1,000 tokens on the CPU, with less memory than the checkpoint takes. */
export async function largeModel(): Promise<Result[]> {
  const model = path.join(scratch, "large");
  mkdirSync(model);
  writeFileSync(path.join(model, "config.json"), JSON.stringify(CONFIG));
  copyFileSync(
    installPath("test", "fixtures", "models", "gemma3", "tokenizer.json"),
    path.join(model, "tokenizer.json"),
  );
  const bytes = await writeWeights(
    path.join(model, "model.safetensors"),
    listWeights({ ...describeNetwork(CONFIG, "CONFIG"), head: undefined }),
  );
  writeFileSync(
    path.join(scratch, "tracescope.json"),
    JSON.stringify({ version: 1, lenses: { large: { model, hook: `layers.${BLOCKS - 1}` } } }),
  );

  process.env.TRACESCOPE_MEMORY_GB = String(MEMORY_BYTES / 1e9);
  const editor = await startAsEditor({ device: "cpu", lens: "large", workspaceFolder: scratch });
  delete process.env.TRACESCOPE_MEMORY_GB;
  const uri = "file:///large.trace";
  const [complete, ready] = [editor.complete(uri), once(editor.events, "engine") as Promise<[{ estimate?: string }]>];
  await editor.open(uri, (await madeUpTexts(1, 1650, "Large"))[0]);
  const [{ estimate }] = await ready;
  const milliseconds = await measureMilliseconds(() => complete);
  const memory = readPeakMemory(editor.child.pid);
  editor.stop();
  return [
    {
      name: `${BLOCKS} blocks of Gemma 3 27B's width`,
      measured: `${await complete} tokens in ${(milliseconds / 1000).toFixed(0)} s. It had said: ${estimate ?? "nothing"}`,
    },
    {
      name: `Peak memory for its ${formatBytes(bytes)} of weights`,
      measured: formatBytes(memory),
      target: formatBytes(MEMORY_BYTES),
      isMet: memory < MEMORY_BYTES,
    },
  ];
}
