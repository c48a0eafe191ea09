import * as z from "zod";
import { computeFingerprint } from "../store/digest";
import { InputError } from "../store/errors";
import { readJson } from "../store/json";
import type { Repository } from "../store/repository";
import type { StoredTensor } from "../store/tensors/tensor";
import { TensorIndex } from "../store/tensors/tensor-index";
import { findTensor, fingerprintFiles } from "./checkpoint";
import { baseName, getBiasName, getHeadMatrix, type Network, type Weight, listWeights } from "./network";

/** One change to one of a model's tensors. */
export type Update =
  | { readonly kind: "replace"; readonly tensor: StoredTensor }
  | { readonly kind: "add"; readonly tensor: StoredTensor; readonly scale: number }
  | {
      readonly kind: "low rank";
      /** [rank, inputs] and [outputs, rank]. An embedding's inputs are its tokens. */
      readonly down: StoredTensor;
      readonly up: StoredTensor;
      readonly scale: number;
      /** DoRA: the norm that each output's row is then given. */
      readonly magnitude?: StoredTensor;
    };

export interface Adapter {
  readonly name: string;
  /** Absent where only a server has its files. */
  readonly fingerprint?: string;
  /** Each with the name of its tensor, in the order in which they apply. None for a lens without weights. */
  readonly updates: readonly (readonly [string, Update])[];
}

export interface AdapterSource {
  readonly baseModel?: string;
  /** @param network The whole network, against which every tensor of the adapter is checked. */
  readonly load: (network: Network) => Promise<Adapter>;
  /** Without its weights. */
  readonly describe: () => Promise<Adapter>;
}

/** Keys that say how the adapter was trained or where it applies. The tensors that are present show all of that. */
const DESCRIPTIVE_KEYS = [
  ...["auto_mapping", "revision", "task_type", "inference_mode", "peft_version", "runtime_config", "lora_dropout"],
  ...[
    "target_modules",
    "exclude_modules",
    "layers_to_transform",
    "layers_pattern",
    "modules_to_save",
    "ensure_weight_tying",
  ],
  ...["bias", "lora_bias", "use_dora", "fan_in_fan_out", "megatron_core", "qalora_group_size", "eva_config"],
];

const byModule = z.record(z.string(), z.number().positive()).nullish();
const isUnset = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);

/** PEFT gains variants of LoRA with each release, so any other key that is set is refused. */
const configSchema = z
  .object({
    ...Object.fromEntries(DESCRIPTIVE_KEYS.map((key) => [key, z.unknown().optional()])),
    peft_type: z.literal("LORA", "only LORA is supported"),
    base_model_name_or_path: z.string().nullish(),
    r: z.int().positive().default(8),
    lora_alpha: z.number().default(8),
    use_rslora: z.boolean().nullish(),
    rank_pattern: byModule,
    alpha_pattern: byModule,
    // The other ways to start, such as PiSSA, also change the base model's weights.
    init_lora_weights: z.literal([true, false, "gaussian", "eva", "orthogonal"], "not supported").optional(),
  })
  .catchall(z.unknown().refine(isUnset, "not supported"));

type Config = z.output<typeof configSchema>;

/** What lies beside the language model. */
const ELSEWHERE =
  /^(score|mtp|visual|(vision|audio)_tower|vision_embedder|embed_(vision|audio)|multi_modal_projector)\./;
const HEAD_NAMES = ["lm_head.weight", "embed_out.weight"];
const LORA_PART = /\.(lora_[AB]\.(weight|bias)|lora_embedding_[AB]|lora_magnitude_vector(\.weight)?)$/;

export async function openAdapter(repository: Repository): Promise<AdapterSource> {
  const { name } = repository;
  const configFile = await repository.find("adapter_config.json");
  if (!configFile) throw new InputError(`${name} has no adapter_config.json, so it is not a PEFT adapter.`);
  const config = await readJson(configFile, configSchema);
  return {
    baseModel: config.base_model_name_or_path ?? undefined,
    async describe() {
      return { name, fingerprint: await fingerprintAdapter(repository), updates: [] };
    },
    async load(network) {
      const files = await repository.fetch([await findWeightFile(repository)]);
      const updates = getUpdates(await TensorIndex.open(`The adapter ${name}`, files), config, network);
      return { name, fingerprint: await computeFingerprint([configFile, ...files]), updates };
    },
  };
}

/** It downloads no weights. Undefined where the files are not there. */
export async function fingerprintAdapter(repository: Repository): Promise<string | undefined> {
  return fingerprintFiles(repository, ["adapter_config.json", await findWeightFile(repository)]);
}

async function findWeightFile(repository: Repository): Promise<string> {
  return (await repository.has("adapter_model.safetensors")) ? "adapter_model.safetensors" : "adapter_model.bin";
}

function getUpdates(index: TensorIndex, config: Config, network: Network): [string, Update][] {
  const getPath = (stored: string) => stored.replace(/^base_model\.model\./, "");
  const weights = new Map(listWeights(network).map((weight) => [weight.name, weight]));
  if (network.head) for (const name of HEAD_NAMES) weights.set(name, getHeadMatrix(network.head));
  const weightAt = (stored: string): Weight => {
    const weight = weights.get(baseName(getPath(stored)).replace(".base_layer.", "."));
    if (!weight) throw new InputError(`${index.source} changes "${getPath(stored)}", which the model does not have.`);
    return weight;
  };
  const isElsewhere = (path: string) =>
    ELSEWHERE.test(path) || network.unusedModules?.some((module) => path.startsWith(`${module}.`));
  const elsewhere = index.names.filter((stored) => isElsewhere(baseName(getPath(stored))));
  const names = index.names.filter((stored) => !elsewhere.includes(stored));

  const replacements = names
    .filter((stored) => !LORA_PART.test(stored))
    .map((stored): [string, Update] => [
      weightAt(stored).name,
      { kind: "replace", tensor: findTensor(weightAt(stored), index, stored) },
    ]);

  const modules = new Set(
    names.filter((stored) => LORA_PART.test(stored)).map((stored) => stored.replace(LORA_PART, "")),
  );
  const lowRanks = [...modules].flatMap((module): [string, Update][] => {
    const weight = weightAt(`${module}.weight`);
    const rank = findOverride(getPath(module), config.rank_pattern) ?? config.r;
    const scale =
      (findOverride(getPath(module), config.alpha_pattern) ?? config.lora_alpha) /
      (config.use_rslora ? Math.sqrt(rank) : rank);
    const part = (suffix: string, ...shape: number[]) => index.get(`${module}.${suffix}`, shape);
    const optional = (size: number, ...suffixes: string[]) =>
      suffixes
        .filter((suffix) => index.has(`${module}.${suffix}`))
        .map((suffix) => part(suffix, size))
        .at(0);

    if ([network.embedding, network.positions, network.layerEmbedding?.table].includes(weight)) {
      const [rows, width] = weight.shape;
      return [
        [
          weight.name,
          {
            kind: "low rank",
            down: part("lora_embedding_A", rank, rows),
            up: part("lora_embedding_B", width, rank),
            scale,
          },
        ],
      ];
    }
    const [outputs, inputs] = weight.shape;
    const magnitude = optional(outputs, "lora_magnitude_vector", "lora_magnitude_vector.weight");
    const update: Update = {
      kind: "low rank",
      down: part("lora_A.weight", rank, inputs),
      up: part("lora_B.weight", outputs, rank),
      scale,
      magnitude,
    };
    const bias = optional(outputs, "lora_B.bias");
    return bias
      ? [
          [weight.name, update],
          [getBiasName(weight), { kind: "add", tensor: bias, scale }],
        ]
      : [[weight.name, update]];
  });

  index.refuseUnused(elsewhere);
  return [...replacements, ...lowRanks];
}

/** A key is a regular expression for the module's whole path, or for its end after a dot. The first that matches wins. */
function findOverride(module: string, overrides: Config["rank_pattern"]): number | undefined {
  return Object.entries(overrides ?? {}).find(([pattern]) => new RegExp(`^(.*\\.)?(${pattern})$`).test(module))?.[1];
}
