import type { Sampling } from "../respondent";
import type { Draft } from "./draft";

/** One of the replies to a prompt. */
export interface Branch {
  readonly seed: number;
  /** Added at the lens's hook, from the prompt's last token on. */
  readonly steering?: Float32Array;
}

export interface Writing extends Sampling {
  readonly prompt: readonly number[];
  readonly branches: readonly (Branch & { readonly draft: Draft })[];
  /** The tokens that end a reply. */
  readonly stopIds: readonly number[];
  readonly onToken: () => void;
}

/** A whole model with its head, wherever it runs. It knows only token ids. */
export interface Decoder {
  /** A hash of the weights, and of whatever else in the source decides the answers. */
  readonly fingerprint: string;
  /** A display text: where it runs, and in what precision. The default, the exact local engine, is not mentioned. */
  readonly origin?: string;
  /** The most tokens of a prompt and its answer together. */
  readonly context: number;
  /** How many questions are worth having in progress at once. */
  readonly concurrency: number;
  /** Runs all the work of one question. */
  inTurn<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result>;
  /** The candidates are for the last positions of the tokens, a list for each. Each gets its log-probability of coming next. */
  readLogprobs(
    tokens: readonly number[],
    candidates: readonly (readonly number[])[],
    signal?: AbortSignal,
  ): Promise<(readonly number[])[]>;
  /** Writes each branch's draft to its end. */
  write(writing: Writing): Promise<void>;
  dispose(): void;
}

/** Adds a reply's next token, and ends the reply where it has to end. */
export function addToken(
  draft: Draft,
  id: number,
  { prompt, maxTokens, stopIds }: Writing,
  context: number,
): Promise<void> {
  const length = draft.ids.length + 1;
  const full = length === maxTokens ? "limit" : prompt.length + length === context ? "context" : undefined;
  return draft.add(id, stopIds.includes(id) ? "stop" : full);
}
