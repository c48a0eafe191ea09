import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { BUNDLED, BUNDLED_PROBES, locateBundledProbe } from "../lenses/bundled";
import { resolveAlias } from "../models/aliases";
import { METHODS } from "../protocol/report";
import { PENALTIES } from "../stats/logistic";
import { InputError, UsageError } from "../store/errors";
import { isFolder } from "../store/files";
import { checked, readJson, versionSchema } from "../store/json";
import { nameFromFile, recallPlace, rememberPlace } from "../store/local-names";
import type { Output } from "../store/output";
import { resolveLinks, resolveUserPath } from "../store/paths";
import { locate } from "../store/repository";
import { ROLES } from "../traces/trace";

export const POOLINGS = ["mean", "last", "peak", "window", "max", "turn", "attention"] as const;
export type Pooling = (typeof POOLINGS)[number];

/** Checked by hand, since a schema for each of thousands of weights takes longer than a cached reading does. */
const numbers = z
  .custom<number[]>(
    (list) => Array.isArray(list) && list.every(Number.isFinite),
    "it has to be a list of finite numbers",
  )
  .meta({ type: "array", items: { type: "number" } });

const share = z.number().min(0).max(1);

const reportSchema = z.object({
  dataset: z.string().describe("The held-out traces that the figures were measured on."),
  traces: z.int(),
  positives: z.int(),
  auroc: share,
  interval: z.tuple([share, share]).describe("The AUROC's 95 % interval."),
  controls: z.record(z.string(), z.object({ auroc: share })).default({}),
  groups: z.int().optional(),
  verdict: z.string().optional(),
});

/** Base64, with four bytes for each number, little-endian. Only its length is checked, as it can take a megabyte. */
const packed = z.string();

const bandSchema = z
  .strictObject({ low: numbers, high: numbers })
  .refine(({ low, high }) => low.length === high.length, "its two lists have to be of one length");

export const sketchesSchema = z
  .strictObject({
    sizes: numbers.describe("How many different word n-grams each trace has."),
    gramWords: z.int().positive().optional().describe("The n of the n-grams. By default 5."),
    most: z.int().positive().describe("How many hashes are kept of one trace, at most."),
    hashes: packed.describe("Each trace's smallest hashes in turn."),
    boilerplate: packed.optional().describe("The n-grams that many traces share, which the sketches leave out."),
    groups: packed.optional().describe("A hash of each long fold_group."),
    texts: packed.optional().describe("A hash of each trace, prompt and reply, but for boilerplate."),
  })
  .refine(
    ({ sizes, most, hashes }) =>
      Buffer.byteLength(hashes, "base64") === 4 * sizes.reduce((sum, size) => sum + Math.min(size, most), 0),
    "it is damaged, as its sizes do not add up to its hashes",
  );

const textControlSchema = z
  .strictObject({ terms: packed.describe("A hash of each word."), idf: packed, weights: packed, bias: z.number() })
  .refine(
    ({ terms, idf, weights }) => idf.length === terms.length && weights.length === terms.length,
    "it is damaged, as its lists differ in length",
  );

const negativesSchema = z
  .strictObject({
    score: z.number().describe("Their mean token score."),
    sae: z.string().optional().describe("The fingerprint of the SAE whose features these are."),
    features: packed.default("").describe("The features that fire in them."),
    means: packed.default("").describe("The mean of each of those, as the probe reads it."),
  })
  .refine(({ features, means }) => features.length === means.length, "it is damaged, as its lists differ in length");

const labelsSchema = z.array(z.union([z.string(), z.number(), z.boolean()]));
const sidesSchema = z.strictObject({ positive: labelsSchema, negative: labelsSchema });

const trainingSchema = z.strictObject({
  method: z.enum(METHODS),
  penalty: z.enum(PENALTIES).optional().describe("Of a logistic regression. By default, l2."),
  c: z.number().positive().optional().describe("The inverse of the penalty, as in scikit-learn."),
  seed: z.int().optional(),
  sketches: sketchesSchema.describe("Hashes that identify the training traces and their near-duplicates."),
  tfidf: textControlSchema.optional().describe("The control that was fitted to the scored text."),
  prompt: textControlSchema.optional().describe("The control that was fitted to the turns that are not scored."),
});

const calibrationSchema = z.strictObject({
  dataset: z.string().describe("The ordinary traces that set the threshold."),
  traces: z.int().positive(),
  fpr: share.describe("The false-positive rate that was asked for."),
  rate: share.describe("The share of those traces that the threshold flags."),
  interval: z.tuple([share, share]).describe("The rate's 95 % interval."),
  adapters: z.string().optional().describe("A hash of the adapters under which they were read, if any."),
  source: z.string().optional().describe("Set where they were not read by the local engine."),
  precision: z.string().optional().describe("Set where they were not read exactly."),
  quantiles: z
    .strictObject({ shares: numbers, scores: numbers })
    .refine(
      ({ shares, scores }) => shares.length === scores.length && [shares, scores].every(isRising),
      "its two lists have to be of one length, and to rise",
    )
    .describe("Of their scores. They give any score its percentile."),
});

function isRising(values: readonly number[]): boolean {
  return values.length > 1 && values.every((value, at) => at === 0 || value >= values[at - 1]);
}

const headerSchema = z.object({
  format: z.literal("tracescope-probe", "not a Trace Scope probe"),
  version: versionSchema,
});

/** Strict, since a misspelt key such as "treshold" would otherwise change the results unseen. */
export const probeSchema = z
  .strictObject({
    $schema: z.string().optional(),
    ...headerSchema.shape,
    name: z.string().min(1),
    description: z.string().optional().describe("What a high score means."),
    model: z.string().min(1).describe("A Hugging Face id, or a folder."),
    hook: z.string().min(1).describe("Where the model is read, such as blocks.15.hook_resid_post."),
    sae: z
      .string()
      .min(1)
      .nullish()
      .describe('The SAE whose features are read: a folder, owner/repo/path, or "bundled".'),
    adapters: z.array(z.string().min(1)).nullish().describe("The adapters that it was trained under, in order."),
    input: z.enum(["residual", "features"]).describe("The activations at the hook, or the SAE's features."),
    pooling: z.enum(POOLINGS).describe("How the tokens' scores become the trace's score."),
    weights: numbers
      .refine((weights) => weights.length > 0, "it is empty")
      .describe("With any standardisation folded in."),
    bias: z.number(),
    query: numbers.optional().describe("Under attention pooling, a token counts by exp(query·x). One for each weight."),
    window: z.int().positive().optional().describe("Under attention pooling, the tokens in a row. By default 16."),
    threshold: z.number().default(0).describe("A trace is flagged when its score is above this."),
    features: numbers.nullish().describe("The indices that the weights refer to. By default, all."),
    roles: z
      .array(z.enum(ROLES))
      .min(1)
      .nullish()
      .describe("Whose turns are scored. By default assistant, reasoning and text."),
    encoding: z
      .literal("shifted")
      .nullish()
      .describe("Reads a JumpReLU SAE's features as relu(pre − threshold), and not as the SAE gives them."),
    tokens: z
      .literal("all")
      .nullish()
      .describe("Scores attention sinks, such as position 0, and the chat template's tokens too."),
    scale: z.number().positive().optional().describe("What a token must add to get the strongest colour."),
    fingerprints: z
      .strictObject({ model: z.string(), adapters: z.array(z.string()).optional(), sae: z.string().optional() })
      .optional()
      .describe("Of the files that the probe was made for. They take the place of the names in the check of the lens."),
    untested: z.literal(true).optional().describe("Marks a direction that was taken from a few examples."),
    labels: sidesSchema.optional().describe("The labels that counted as positive and as negative in training."),
    report: reportSchema.optional(),
    calibration: calibrationSchema.optional(),
    band: bandSchema
      .optional()
      .describe("The 5th and 95th percentile of held-out negatives' curves, at each scored token."),
    negatives: negativesSchema
      .optional()
      .describe("The training negatives, each trace counting once. A score is explained against them."),
    source: z.string().optional().describe("Set where the training traces were not read by the local engine."),
    precision: z.string().optional().describe("Set where the training traces were not read exactly."),
    training: trainingSchema.optional().describe("What is kept of the training traces: hashes, and no text."),
    receipt: z.string().optional().describe("Hashes by which training knows an unedited probe of the same files."),
  })
  .refine(({ pooling, query, weights }) => pooling !== "attention" || query?.length === weights.length, {
    path: ["query"],
    error: "attention pooling needs a query with one number for each weight",
  })
  .refine(({ pooling, query, window }) => pooling === "attention" || (query ?? window) === undefined, {
    path: ["pooling"],
    error: 'only attention pooling has a "query" and a "window"',
  })
  .describe("A linear read-out of a model's activations or of SAE features.");

/** What a probe's file holds. */
export type ProbeContent = z.output<typeof probeSchema>;
export type ProbeFile = ProbeContent & { readonly path: string };
export type Calibration = z.output<typeof calibrationSchema>;
export type Band = z.output<typeof bandSchema>;
export type Negatives = z.output<typeof negativesSchema>;
export type Sides = z.output<typeof sidesSchema>;
export type StoredSketches = z.output<typeof sketchesSchema>;
export type StoredTextControl = z.output<typeof textControlSchema>;

export const PROBE_HEADER = { format: "tracescope-probe", version: 1 } as const;
export const PROBE_SUFFIX = ".probe.json";

/** No trace file ends so, which keeps a slip from overwriting one. */
export function checkProbePath(file: string): void {
  if (!file.endsWith(PROBE_SUFFIX) || path.basename(file) === PROBE_SUFFIX)
    throw new UsageError(`A probe's file has to be called NAME${PROBE_SUFFIX}, and ${file} is not.`);
  if (isFolder(file)) throw new UsageError(`${file} is a folder. Choose another name for the probe.`);
}

/** With a line for each key, so that a person can read what comes before the long lists. */
export async function writeProbe(output: Output, probe: ProbeContent): Promise<void> {
  const { file } = output;
  const named = await mapParts(checked(probe, probeSchema, file), async (place) => {
    const name = nameFromFile(place, file);
    await rememberPlace(name, probe.fingerprints ?? probe.weights, place);
    return name;
  });
  const { weights, query, features, band, calibration, negatives, training, receipt: _, ...head } = named;
  await output.writeSealed((receipt) => {
    const lines = Object.entries<unknown>({
      ...head,
      features,
      weights,
      query,
      band,
      calibration,
      negatives,
      training,
      receipt,
    })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
    return `{\n${lines.join(",\n")}\n}\n`;
  });
}

/** The probe with other names for its model, adapters and SAE. */
async function mapParts(probe: ProbeContent, rename: (name: string) => Promise<string>): Promise<ProbeContent> {
  const { model, adapters, sae } = probe;
  return {
    ...probe,
    model: await rename(model),
    adapters: adapters && (await Promise.all(adapters.map(rename))),
    sae: sae && sae !== BUNDLED ? await rename(sae) : sae,
  };
}

/**
 * @param reference A file, or a bundled probe's name.
 * @param model Decides which bundled probe a name stands for.
 * @returns The probe, with the folders that it names made absolute.
 */
export async function readProbe(reference: string, base?: string, model?: string): Promise<ProbeFile> {
  const isBundled = BUNDLED_PROBES.includes(reference);
  const file = isBundled ? locateBundledProbe(reference, model) : resolveUserPath(reference, base);
  const value = await readJson(file, z.unknown()).catch((error: unknown) => {
    if (!(error instanceof InputError) || path.extname(reference) === ".json") throw error;
    throw new InputError(
      `${reference} is not a probe. Name a NAME.probe.json file, or a ${BUNDLED} probe: ${BUNDLED_PROBES.join(", ")}.`,
    );
  });
  checked(value, headerSchema, file);
  const probe = checked(value, probeSchema, file);
  // A person writes a path as seen from the file, and a script as seen from where it runs.
  const placed = await mapParts(probe, async (name) => {
    const local = [
      locate(name, path.dirname(resolveLinks(file))),
      locate(name, path.dirname(file)),
      locate(name, base),
    ];
    const found = local.find((place) => path.isAbsolute(place) && existsSync(place));
    return found ?? (await recallPlace(name, probe.fingerprints ?? probe.weights)) ?? name;
  });
  return { ...placed, path: file, model: resolveAlias(placed.model) };
}
