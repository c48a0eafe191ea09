import * as z from "zod";
import type { Drawing } from "../engine/messages";
import { sum } from "../stats/summary";
import type { Turn } from "../traces/trace";

/** The model that is prompted: a lens's own model, or an endpoint. What fails for one question alone is a `TraceError`. */
export interface Respondent {
  /** A display name: the model, with its adapters. */
  readonly name: string;
  /** What a result is made from: the name, and the folders or address that tell two models of one name apart. */
  readonly sources: readonly string[];
  /** A hash of everything that decides the answers, so that a run resumes only with the model that began it. */
  readonly fingerprint: string;
  /** The same for two that are known to be one model under different names. */
  readonly identity: string;
  /** How many questions are worth having in progress at once. */
  readonly concurrency: number;
  choose(question: ClosedQuestion, signal?: AbortSignal): Promise<Choice>;
  /** One reply for each seed. Some may succeed while others fail. */
  generate(turns: readonly Turn[], options: GenerateOptions): Promise<Reply>[];
}

/** A question with a closed set of answers. */
export interface ClosedQuestion {
  readonly turns: readonly Turn[];
  /** Such as `Yes` and `No`, `(A)` and `(B)`, or `1` to `5`. None may be a prefix of another. */
  readonly answers: readonly string[];
  /** The prefill that the question asks for before the answer, such as `{"score": `. */
  readonly lead?: string;
}

/** The parameters that an endpoint refused, and so answered without. */
const dropped = z.array(z.string()).optional();

export const choiceSchema = z.object({
  /** One for each answer, adding up to 1. Null where the reply could not be parsed, or there was none. */
  probabilities: z.array(z.number()).nullable(),
  /** The total probability mass on the allowed answers. Absent where the endpoint gave no log-probabilities. */
  mass: z.number().optional(),
  /** What an endpoint wrote. */
  reply: z.string().optional(),
  /** Why the question could not be asked. */
  problem: z.string().optional(),
  dropped,
});
export type Choice = z.output<typeof choiceSchema>;

/** @param logprobs One for each answer. At least one is finite. */
export function choiceFrom(logprobs: readonly number[]): Choice {
  const largest = Math.max(...logprobs);
  const weights = logprobs.map((logprob) => Math.exp(logprob - largest));
  const total = sum(weights);
  return { probabilities: weights.map((weight) => weight / total), mass: Math.min(1, total * Math.exp(largest)) };
}

/** How a reply's tokens are drawn. */
export interface Sampling extends Drawing {
  readonly maxTokens: number;
  readonly signal?: AbortSignal;
}

export interface GenerateOptions extends Sampling {
  readonly seeds: readonly number[];
}

/** What a reasoning model writes before its answer, or in place of one where it is cut short. */
export const REASONING = /^[^]*<\/think>|^\s*<think>[^]*/;

export const replySchema = z.object({
  /** Without the token that ended it. */
  text: z.string(),
  /** `stop`: the model ended its turn. `limit`: it reached `maxTokens`. `context`: the model's context is full. */
  end: z.enum(["stop", "limit", "context"]),
  dropped,
});
export type Reply = z.output<typeof replySchema>;
