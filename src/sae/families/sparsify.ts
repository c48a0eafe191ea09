import * as z from "zod";
import { InputError } from "../../store/errors";
import { readJson } from "../../store/json";
import { transposed } from "../../store/tensors/tensor";
import { readCore, type FolderFamily, PLAIN_NAMES, size, unsupported } from "./family";

const configSchema = z.object({
  d_in: size,
  k: size,
  activation: z.enum(["topk", "groupmax"], unsupported).default("topk"),
  signed: z.literal(false, unsupported).optional(),
  transcode: z.boolean().default(false),
});

const runSchema = z.object({
  model: z.string().optional().catch(undefined),
  ctx_len: size.optional().catch(undefined),
});

/** EleutherAI's. The folder is named after the module whose output it reads, and the run's config lies one folder up. */
export const sparsify: FolderFamily = {
  name: "sparsify",
  weights: "sae.safetensors",
  config: "cfg.json",
  async open(place) {
    const config = await place.config("cfg.json", configSchema);
    const runFile = await place.parent()?.find("config.json");
    const run = runFile ? await readJson(runFile, runSchema) : undefined;
    const hook = /\/((?:\w+\.)*(?:layers|h)\.\d+[\w.]*|embed_tokens|embed_in|wte)\/[^/]+$/.exec(place.path)?.[1];
    if (config.transcode && !hook?.endsWith(".mlp")) {
      throw new InputError(`${place.repository.name}: "transcode" is supported only in a folder such as layers.3.mlp.`);
    }
    return {
      model: run?.model,
      hook,
      inputHook: config.transcode ? `${hook ?? ""}.input` : undefined,
      inputWidth: config.d_in,
      trainedWithBos: false,
      context: run?.ctx_len,
      read: (index) => ({
        ...readCore(index, { ...PLAIN_NAMES, encoder: "encoder.weight", encoderBias: "encoder.bias" }, "encoder"),
        subtractsDecoderBias: !config.transcode,
        activation: { kind: config.activation, k: config.k },
        skip: index.has("W_skip") ? transposed(index.get("W_skip", [config.d_in, config.d_in])) : undefined,
      }),
    };
  },
};
