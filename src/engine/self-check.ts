import { type Block, isLinear } from "../models/network";
import { Random } from "../stats/random";
import { quantile, sorted } from "../stats/summary";
import type { EngineProcess } from "./engine-process";
import type { FeatureRows, Plan } from "./messages";
import { shortened, weightCount } from "./plan";

/** The largest relative error, over tokens, that still counts as matching the CPU. */
export const TOLERANCE = 1e-4;

/** The relative errors, over tokens, that `fast` may have at the median and at the 99th percentile. */
export const FAST_TOLERANCE = { median: 0.025, tail: 0.05 };

/** GPU providers pick kernels by size, so the check has a long chunk, an odd one on a cache, and a single token. */
const CHUNK_SHARES = [192, 63, 1];
const MOST_WEIGHTS = 200e6;
const WIDEST_WINDOW = 100;
const FEATURES_COMPARED = 8;

export interface Sample {
  /** For some of the tokens: the activations, and the strengths of the strongest features. */
  readonly vectors: number[][];
  /** For all tokens. */
  readonly activations: readonly Float32Array[];
  readonly milliseconds: number;
}

/**
 * A large model is compared with the CPU on its first blocks alone, and the first of each kind that takes other kernels than those.
 * A plan that needs no change comes back as it is.
 */
export function shortenForCheck(plan: Plan): Plan {
  const { blocks } = plan.network;
  const leading = Math.floor(MOST_WEIGHTS / weightCount(blocks.slice(0, 1)));
  const kinds = blocks.map(({ attention }) => (isLinear(attention) ? "linear" : attention.headDim));
  const checked = blocks.filter((_, index) => index < leading || kinds.indexOf(kinds[index]) === index);
  if (checked.length === blocks.length) return narrowWindows(plan);
  const reordered = { ...plan.network, blocks: [...new Set([...checked, ...blocks])] };
  return narrowWindows(shortened({ ...plan, network: reordered }, checked.length));
}

/** So that the check's few tokens slide out of them. */
export function narrowWindows(plan: Plan): Plan {
  const isWide = ({ attention }: Block) => !isLinear(attention) && (attention.window ?? 0) > WIDEST_WINDOW;
  if (!plan.network.blocks.some(isWide)) return plan;
  const blocks = plan.network.blocks.map((block) =>
    isWide(block) ? { ...block, attention: { ...block.attention, window: WIDEST_WINDOW } } : block,
  );
  return { ...plan, network: { ...plan.network, blocks } };
}

/** Reads the first tokens of a passage, or else a fixed sequence. */
export async function takeSample(
  engine: EngineProcess,
  { network, readouts, isSaeOnly }: Plan,
  passage?: Int32Array,
): Promise<Sample> {
  const [{ width }] = readouts[0].hooks;
  if (isSaeOnly) return sampleSae(engine, width);
  const length = Math.min(passage?.length ?? network.context, 256);
  const ids =
    passage?.slice(0, length) ??
    Int32Array.from({ length }, (_, position) => (position * 7919 + 1009) % network.embedding.shape[0]);
  const vectors: number[][] = [];
  const rows: Float32Array[] = [];
  const began = performance.now();
  let from = 0;
  for (const share of CHUNK_SHARES) {
    if (from >= length) break;
    const maxTokens = Math.ceil((share * length) / 256);
    const { tokens, activations, features } = await engine.advance({ priority: "batch", ids, from, maxTokens });
    for (let token = 0; token < tokens; token++) rows.push(activations[0].subarray(token * width, (token + 1) * width));
    for (const token of new Set([0, tokens >> 1, tokens - 1])) {
      vectors.push([...rows[from + token]]);
      if (features) vectors.push(listStrongest(features, token));
    }
    from += tokens;
  }
  const milliseconds = performance.now() - began;
  const together = await engine.readTogether([ids.slice(0, 9), ids.slice(2, 9), ids.slice(1, 10)]);
  vectors.push([...together.activations[0].subarray(-width)]);
  if (network.head) vectors.push(...(await sampleHead(engine, ids.slice(0, 9), width)));
  return { vectors, activations: rows, milliseconds };
}

/** Rounding alone can swap two features that all but tie, or tip a weak one over its threshold. */
function listStrongest({ values, offsets }: FeatureRows, token: number): number[] {
  return [...values.subarray(offsets[token], offsets[token + 1]).subarray(0, FEATURES_COMPARED)];
}

/** Encodes fixed activations. They grow over four orders of magnitude, so that some have the size that the SAE was made for. */
async function sampleSae(engine: EngineProcess, width: number): Promise<Sample> {
  const random = new Random(0);
  const sample = { vectors: [] as number[][], activations: [] as Float32Array[], milliseconds: 0 };
  for (const tokens of CHUNK_SHARES) {
    const scaleAt = (token: number) => 1000 / 10 ** ((4 * token) / tokens);
    const handed = new Float32Array(tokens * width).map(
      (_, at) => (random.next() - 0.5) * scaleAt(Math.floor(at / width)),
    );
    const began = performance.now();
    const features = await engine.encode(handed);
    sample.milliseconds += performance.now() - began;
    sample.vectors.push(...[0, tokens >> 2, tokens >> 1].map((token) => listStrongest(features, token)), [
      ...features.squaredErrors,
    ]);
  }
  return sample;
}

/** Some log-probabilities, and the largest logits of two replies that are written together, one of them steered. */
async function sampleHead(engine: EngineProcess, ids: Int32Array, width: number): Promise<number[][]> {
  const candidates = Array.from(ids, () => [...ids]);
  const { logprobs = [] } = await engine.advance({
    priority: "batch",
    ids,
    from: 0,
    maxTokens: ids.length,
    candidates,
  });
  const logits: number[] = [];
  const steerings = [undefined, new Float32Array(width).map((_, at) => Math.sin(at))];
  for (const prefix of [ids, undefined]) {
    const replies = steerings.map((steering, row) => ({ previous: prefix ? 0 : row, id: ids[row], seed: 0, steering }));
    logits.push(...(await engine.step({ prefix, replies, temperature: 0 })).map(({ logit }) => logit));
  }
  return [logprobs.flat(), logits];
}

export function largestError(actual: Sample["vectors"], expected: Sample["vectors"]): number {
  return Math.max(...expected.map((vector, index) => relativeError(actual.at(index) ?? [], vector)));
}

export function errorQuantiles(actual: Sample, expected: Sample): typeof FAST_TOLERANCE {
  const errors = sorted(expected.activations.map((row, token) => relativeError(actual.activations[token], row)));
  return { median: quantile(errors, 0.5), tail: quantile(errors, 0.99) };
}

/** Never infinite, so that it can be kept as JSON. */
export function relativeError(
  actual: readonly number[] | Float32Array,
  expected: readonly number[] | Float32Array,
): number {
  let [error, size] = [0, 0];
  for (let at = 0; at < Math.max(expected.length, actual.length); at++) {
    error += ((actual.at(at) ?? 0) - (expected.at(at) ?? 0)) ** 2;
    size += (expected.at(at) ?? 0) ** 2;
  }
  return error === 0 ? 0 : Math.min(Math.sqrt(error / size), Number.MAX_VALUE);
}
