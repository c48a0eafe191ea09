import * as z from "zod";
import { getDumpPooling } from "../lenses/dump-lens";
import type { Lens } from "../lenses/lens";
import { METHODS } from "../protocol/report";
import { PENALTIES } from "../stats/logistic";
import { UsageError } from "../store/errors";
import { ROLES } from "../traces/trace";
import { type Pooling, POOLINGS, type ProbeFile } from "./probe-file";

/** How a probe is trained. Every part has a default. */
export const recipeSchema = z
  .object({
    method: z.enum(METHODS),
    input: z.enum(["residual", "features"]),
    pooling: z.enum(POOLINGS),
    roles: z.array(z.enum(ROLES)),
    /** Those that are selective for the positives in the training traces, all of them, or a list. */
    features: z.union([z.enum(["selective", "all"]), z.array(z.int().min(0))]),
    encoding: z.enum(["shifted"]),
    /** `l1` leaves most weights at 0. By default, `l2`. */
    penalty: z.enum(PENALTIES),
    /** The inverse of the penalty. By default it is chosen in the inner folds. */
    c: z.number(),
    /** Decides the folds, the bootstrap and the random controls. */
    seed: z.int().min(0),
  })
  .partial();

export type Recipe = Readonly<z.output<typeof recipeSchema>>;

export type FullRecipe = Recipe & Required<Pick<Recipe, "method" | "input" | "pooling" | "features" | "seed">>;

export const DEFAULT_SEED = 0;

export const POOLING_CHOICES = ["auto", ...POOLINGS] as const;

/** A recipe whose pooling may be left to the inner folds. */
export type OpenRecipe = Omit<Recipe, "pooling"> & { readonly pooling?: (typeof POOLING_CHOICES)[number] };

/**
 * The poolings among which the inner folds choose, the simplest first. `mean` is never one of several: it would win on
 * short training traces, and then fade in long ones. On a trace of one reply, `turn` is the same.
 */
export function listPoolings(
  { pooling, method }: OpenRecipe,
  lens: Lens,
  sets: readonly { readonly isBackground?: boolean }[],
): Pooling[] {
  const choice = pooling ?? (sets.some(({ isBackground }) => isBackground) ? "auto" : "mean");
  if (choice !== "auto") return [choice];
  const pooled = getDumpPooling(lens);
  if (pooled) return [pooled];
  return method === "difference" ? ["turn"] : ["turn", "attention"];
}

/** Fills in the defaults, and refuses what contradicts itself or the lens. */
export function completeRecipe(recipe: Recipe, lens: Lens): FullRecipe {
  const { method = "logistic", pooling = "mean", roles, encoding, penalty, c, seed = DEFAULT_SEED } = recipe;
  const input = recipe.input ?? (recipe.features || encoding ? "features" : "residual");
  if (input === "residual" && recipe.features)
    throw new UsageError('A choice of features needs the input "features". Give one or the other.');
  if (c !== undefined && method !== "logistic")
    throw new UsageError("Only logistic regression has a C. Leave it out, or choose that method.");
  if (penalty !== undefined && method !== "logistic")
    throw new UsageError("Only logistic regression has a penalty. Leave it out, or choose that method.");
  if (pooling === "attention" && method !== "logistic")
    throw new UsageError("Attention pooling is learnt by logistic regression. Choose that method, or another pooling.");
  if (c !== undefined && !(c > 0 && Number.isFinite(c))) throw new UsageError("C has to be a number above 0.");
  if (roles?.length === 0) throw new UsageError("Choose at least one role to score.");
  const features = recipe.features ?? (input === "features" ? "selective" : "all");
  const width = inputWidth(input, lens);
  if (typeof features !== "string" && !areIndices(features, width))
    throw new UsageError(`List distinct feature indices from 0 to ${width - 1}.`);
  return { method, input, pooling, roles, features, encoding, penalty, c, seed };
}

export function inputWidth(input: ProbeFile["input"], { hook, sae }: Lens): number {
  if (input === "residual") return hook.width;
  if (!sae) throw new UsageError("This lens has no SAE, so it has no features. Add an SAE, or use its activations.");
  return sae.network.features;
}

export function areIndices(list: readonly number[], width: number): boolean {
  const isIndex = (index: number) => Number.isInteger(index) && index >= 0 && index < width;
  return list.length > 0 && list.every(isIndex) && new Set(list).size === list.length;
}
