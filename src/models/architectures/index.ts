import * as z from "zod";
import { InputError } from "../../store/errors";
import { checked } from "../../store/json";
import type { Network } from "../network";
import { describeVllmCommands } from "../vllm-command";
import { gemma2 } from "./gemma2";
import { gemma3, gemma3Text } from "./gemma3";
import { gemma4, gemma4Text, gemma4Unified, gemma4UnifiedText } from "./gemma4";
import { gptNeox } from "./gpt-neox";
import { gpt2 } from "./gpt2";
import { llama } from "./llama";
import { mistral } from "./mistral";
import { olmo3 } from "./olmo3";
import { qwen2 } from "./qwen2";
import { qwen3 } from "./qwen3";
import { qwen35, qwen35Text } from "./qwen3-5";
import { smolLm3 } from "./smollm3";

/** By `model_type`. Each schema parses a `config.json` into a network, with the defaults of transformers' config class. */
const ARCHITECTURES = new Map<string, z.ZodType<Network>>(
  Object.entries({
    llama,
    mistral,
    smollm3: smolLm3,
    olmo3,
    qwen2,
    qwen3,
    qwen3_5: qwen35,
    qwen3_5_text: qwen35Text,
    gemma2,
    gemma3,
    gemma3_text: gemma3Text,
    gemma4,
    gemma4_text: gemma4Text,
    gemma4_unified: gemma4Unified,
    gemma4_unified_text: gemma4UnifiedText,
    gpt2,
    gpt_neox: gptNeox,
  }),
);

const commonSchema = z.object({
  model_type: z.string(),
  quantization_config: z.null("quantised checkpoints are not supported").optional(),
  quantization: z.null("quantised checkpoints are not supported").optional(),
  auto_map: z.null("a model with its own Python code is not supported").optional(),
});

/** For the local engine. What that cannot run is refused, with the way to read it through vLLM. */
export function describeNetwork(config: unknown, model: string): Network {
  try {
    return parseConfig(config, `${model}/config.json`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      `${error.message} To read this model through vLLM, run ${describeVllmCommands(model)}, and pass --vllm URL, such as http://localhost:8000/v1.`,
    );
  }
}

function parseConfig(config: unknown, source: string): Network {
  const type = checked(config, commonSchema, source).model_type;
  const architecture = ARCHITECTURES.get(type);
  if (architecture) return checked(config, architecture, source);
  const supported = [...ARCHITECTURES.keys()].filter((name) => !name.endsWith("_text")).join(", ");
  throw new InputError(`${source}: the architecture "${type}" is not supported. These are: ${supported}.`);
}
