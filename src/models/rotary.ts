import * as z from "zod";
import type { Rotary } from "./network";

const positive = z.number().positive();
const shared = {
  rope_theta: positive.nullish(),
  partial_rotary_factor: positive.max(1).nullish(),
  type: z.unknown().optional(),
  // These share the pairs out among an image's three positions, which for text are all the same.
  mrope_section: z.unknown().optional(),
  mrope_interleaved: z.unknown().optional(),
};

const yarnSchema = z.strictObject({
  ...shared,
  rope_type: z.literal("yarn"),
  factor: positive,
  original_max_position_embeddings: positive.optional(),
  attention_factor: positive.nullish(),
  mscale: positive.nullish(),
  mscale_all_dim: positive.nullish(),
  beta_fast: positive.nullish(),
  beta_slow: positive.nullish(),
  truncate: z.boolean().default(true),
});

/** `rope_scaling` of transformers 4 and `rope_parameters` of transformers 5. Early files say `type` for `rope_type`. */
export const ropeSchema = z
  .looseObject({})
  .transform((rope) => ({ ...rope, rope_type: rope.rope_type ?? rope.type ?? "default" }))
  .pipe(z.looseObject({ rope_type: z.enum(["default", "linear", "llama3", "proportional", "yarn"], "not supported") }))
  .pipe(
    z.discriminatedUnion("rope_type", [
      z.strictObject({ ...shared, rope_type: z.literal("default") }),
      z.strictObject({ ...shared, rope_type: z.literal("linear"), factor: positive }),
      z.strictObject({ ...shared, rope_type: z.literal("proportional"), factor: positive.default(1) }),
      z.strictObject({
        ...shared,
        rope_type: z.literal("llama3"),
        factor: positive,
        low_freq_factor: positive,
        high_freq_factor: positive,
        original_max_position_embeddings: positive,
      }),
      yarnSchema,
    ]),
  );

type Rope = z.output<typeof ropeSchema>;
type Yarn = z.output<typeof yarnSchema>;

/** The rotation of some blocks. `theta` and `share` count where `rope` does not give its own. */
export interface RopeSettings {
  readonly name: string;
  readonly rope?: Rope | null;
  readonly theta: number;
  /** How much of each head is rotated. By default, all of it. */
  readonly share?: number;
}

const f32 = Math.fround;

/** Each step is rounded to fp32 as in transformers: a last bit here is multiplied by the position. */
export function buildRotary({ name, rope, theta, share = 1 }: RopeSettings, headDim: number, context: number): Rotary {
  const base = rope?.rope_theta ?? theta;
  const rotated = Math.floor(headDim * (rope?.partial_rotary_factor ?? share));
  const dim = rope?.rope_type === "proportional" ? headDim : rotated;
  const periods = Array.from({ length: Math.ceil(dim / 2) }, (_, pair) => f32(base ** f32((2 * pair) / dim)));
  if (rope?.rope_type === "yarn") {
    const ramp = buildYarnRamp(rope, dim, base, rope.original_max_position_embeddings ?? context);
    const frequencies = periods.map((period, pair) => {
      const kept = f32(1 - ramp(pair));
      return f32(f32(f32(1 / f32(rope.factor * period)) * f32(1 - kept)) + f32(f32(1 / period) * kept));
    });
    return { name, frequencies, amplitude: computeYarnAmplitude(rope) };
  }
  const isStill = (pair: number) => rope?.rope_type === "proportional" && pair >= rotated >> 1;
  return { name, frequencies: periods.map((period, pair) => (isStill(pair) ? 0 : scale(f32(1 / period), rope))) };
}

function scale(frequency: number, rope?: Exclude<Rope, Yarn> | null): number {
  if (!rope || rope.rope_type === "default") return frequency;
  const slowed = f32(frequency / rope.factor);
  if (rope.rope_type !== "llama3") return slowed;
  const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
  const kept = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
  if (kept <= 0) return slowed;
  return kept >= 1 ? frequency : f32((1 - kept) * slowed + kept * frequency);
}

/** How far a pair is slowed: not at all where it turns `beta_fast` times in the trained context, and fully from `beta_slow` down. */
function buildYarnRamp(yarn: Yarn, dim: number, base: number, trained: number): (pair: number) => number {
  const findPair = (turns: number) => (dim * Math.log(trained / (turns * 2 * Math.PI))) / (2 * Math.log(base));
  const [fast, slow] = [findPair(yarn.beta_fast ?? 32), findPair(yarn.beta_slow ?? 1)];
  const first = Math.max(yarn.truncate ? Math.floor(fast) : fast, 0);
  const last = Math.min(yarn.truncate ? Math.ceil(slow) : slow, dim - 1);
  return (pair) => Math.min(1, Math.max(0, f32(f32(pair - first) / f32(last - first || 0.001))));
}

function computeYarnAmplitude({ factor, attention_factor: given, mscale, mscale_all_dim: divisor }: Yarn): number {
  const grow = (rate: number) => 1 + 0.1 * rate * Math.log(Math.max(1, factor));
  return given ?? (mscale && divisor ? grow(mscale) / grow(divisor) : grow(1));
}
