import * as z from "zod";
import { PROBE_SUFFIX } from "../../probes/probe-file";
import { recipeSchema } from "../../probes/recipe";
import type { ImportQuestion, ImportTopic } from "../../protocol/import";
import { field } from "../../session/field";
import { forceInput } from "../../session/inputs";
import type { Spec } from "../operation";

const GROUP = "What the file may not say (a part is a key in the file, another file, or FILE#KEY):";
const answer = (usage: string, help: string) => field(z.string().optional(), help, { usage, group: GROUP });

export const answersInput = {
  model: answer("--model <id|folder>", "the model that was read"),
  hook: answer("--hook <name>", "where it was read, such as blocks.15.hook_resid_post"),
  input: answer("--input <residual|features>", "the activations at the hook, or an SAE's features"),
  sae: answer("--sae <id|path>", "the SAE that gave the features"),
  encoding: answer("--encoding <standard|shifted>", "shifted is relu(pre − threshold)"),
  pooling: answer("--pooling <rule>", "mean, max, last, peak, window or turn"),
  tokens: answer("--tokens <all|scored>", "whether special tokens counted"),
  weights: answer("--weights <key>", "which of the file's arrays or classifiers"),
  row: answer("--row <index>", "which row of a matrix, or which slice of a larger array, such as 2,14"),
  positive: answer("--positive <class>", "the class that a high score stands for"),
  bias: answer("--bias <number|part>", "the intercept"),
  scaler: answer("--scaler <part|none>", "a scikit-learn scaler"),
  mean: answer("--mean <part|none>", "what was subtracted from the inputs"),
  scale: answer("--scale <part|none>", "what they were then divided by"),
  features: answer("--features <part|all>", "the feature ids that the weights refer to"),
} satisfies Record<ImportTopic, z.ZodType>;

/** The editor has no form for it, and asks its questions one by one. */
export const spec = {
  name: "importProbe",
  command: "probe import",
  summary: "make a probe of a scikit-learn pickle, NumPy arrays or a direction; it names the options that it needs",
  input: z.strictObject({
    file: field(z.string().min(1), ".pkl, .joblib, .npy, .npz, .safetensors or .pt", { usage: "<file>" }),
    out: field(z.string().min(1), `NAME${PROBE_SUFFIX}`, { usage: "--out <file>" }),
    ...forceInput,
    name: field(z.string().optional(), "what the probe is called", {
      usage: "--name <name>",
      blank: "the NAME of its file",
    }),
    description: field(z.string().optional(), "what a high score means"),
    threshold: field(z.number().optional(), "a trace is flagged above this score", { blank: "0" }),
    roles: field(recipeSchema.shape.roles, "whose turns were scored"),
    adapters: field(z.array(z.string().min(1)).optional(), "an adapter that the model had; several apply in order", {
      usage: "--adapter <id|folder>",
      isRepeated: true,
    }),
    ...answersInput,
  }),
} satisfies Spec;

export type ImportProbeResult =
  /** Nothing was written. Each topic is a key of the input, and their answers may open further questions. */
  | { readonly questions: readonly ImportQuestion[] }
  | { readonly file: string; readonly name: string; readonly weights: number; readonly notes: readonly string[] };
