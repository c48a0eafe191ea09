import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Hook } from "../../models/hook";
import type { VllmClient } from "../../sources/vllm/client";
import type { ServedModel } from "../../sources/vllm/handshake";
import { buildResidualsRequest, residualsSchema, unpackResiduals } from "../../sources/vllm/residuals";
import { Random } from "../../stats/random";
import { InputError } from "../../store/errors";
import { addToken, type Decoder, type Writing } from "./decoder";
import { ServedSteering } from "./vllm-steering";

/** vLLM's default for `--max-logprobs`. */
const MOST_LOGPROBS = 20;

/** A reply grows on screen by this many tokens. The server's prefix cache makes the next request cheap. */
const TOKENS_IN_A_REQUEST = 16;

/** Or the model's generation config would fill them in. */
const PLAIN_SAMPLING = { top_k: -1, min_p: 0, repetition_penalty: 1, ignore_eos: true, return_token_ids: true };

const logprobsSchema = z.object({
  choices: z.tuple([z.object({ logprobs: z.object({ top_logprobs: z.tuple([z.record(z.string(), z.number())]) }) })]),
});
const tokensSchema = residualsSchema.extend({ choices: z.tuple([z.object({ token_ids: z.array(z.int()).min(1) })]) });

/** The whole model on a vLLM server. It is sent token ids and gives token ids, so the text is always our own tokenizer's. */
export class VllmDecoder implements Decoder {
  readonly fingerprint: string;
  readonly origin: string;
  readonly context: number;
  readonly concurrency = 8;
  private readonly client: VllmClient;
  private steering: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly served: ServedModel,
    private readonly hook: Hook,
    context: number,
  ) {
    this.fingerprint = served.identity;
    this.origin = `vLLM, ${served.precision}`;
    this.context = Math.min(context, served.context);
    this.client = served.openClient();
  }

  async inTurn<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    signal?.throwIfAborted();
    return work();
  }

  async readLogprobs(
    tokens: readonly number[],
    candidates: readonly (readonly number[])[],
    signal?: AbortSignal,
  ): Promise<(readonly number[])[]> {
    const rows: number[][] = [];
    for (const [row, ids] of candidates.entries()) {
      const prompt = tokens.slice(0, tokens.length - candidates.length + row + 1);
      const logprobs: number[] = [];
      while (logprobs.length < ids.length)
        logprobs.push(
          ...(await this.readNext(prompt, ids.slice(logprobs.length, logprobs.length + MOST_LOGPROBS), signal)),
        );
      rows.push(logprobs);
    }
    return rows;
  }

  async write(writing: Writing): Promise<void> {
    const leaving = new AbortController();
    const signal = AbortSignal.any([leaving.signal, writing.signal ?? []].flat());
    const writeBranch = (branch: Writing["branches"][number]) => this.writeBranch(branch, { ...writing, signal });
    if (!writing.branches.some(({ steering }) => steering)) {
      await Promise.all(writing.branches.map(writeBranch)).finally(() => leaving.abort());
      return;
    }
    // Prompts that the server reads side by side are more likely to be cut into chunks.
    const turn = this.steering.then(async () => {
      for (const branch of writing.branches) await writeBranch(branch);
    });
    this.steering = turn.catch(() => undefined);
    return turn;
  }

  dispose(): void {
    this.client.dispose();
  }

  private async readNext(prompt: readonly number[], ids: readonly number[], signal?: AbortSignal): Promise<number[]> {
    const asked = [...new Set(ids)];
    const body = {
      ...{ model: this.served.id, prompt, max_tokens: 1, temperature: 0 },
      ...{ logprobs: asked.length, logprob_token_ids: asked, return_tokens_as_token_ids: true },
    };
    const {
      choices: [{ logprobs }],
    } = await this.client.complete(body, logprobsSchema, signal);
    const given = new Map(Object.entries(logprobs.top_logprobs[0]));
    return ids.map((id) => {
      const logprob = given.get(`token_id:${id}`);
      if (logprob === undefined)
        throw new InputError(
          `${this.client.address} gave no log-probability for a token that was asked for. Use a newer vLLM.`,
        );
      return logprob;
    });
  }

  private async writeBranch(
    { seed, steering: vector, draft }: Writing["branches"][number],
    writing: Writing,
  ): Promise<void> {
    const { prompt, branches, temperature, topP = 1, maxTokens, signal, onToken } = writing;
    const steering = vector && new ServedSteering(vector, this.hook, prompt.length - 1);
    // With a seed for each token, a steered reply and its unsteered twin diverge only where their logits differ enough.
    const atOnce = branches.some((branch) => branch.steering) ? 1 : TOKENS_IN_A_REQUEST;
    const hasEnded = () => draft.end !== undefined;
    for (const luck = new Random(seed); !hasEnded() && draft.ids.length < maxTokens;) {
      const ids = [...prompt, ...draft.ids];
      const max_tokens = Math.min(atOnce, maxTokens - draft.ids.length, this.context - ids.length);
      const sampling = { ...PLAIN_SAMPLING, max_tokens, temperature, top_p: topP, seed: luck.below(2 ** 31) };
      const body = {
        ...(steering ? this.buildSteeredRequest(ids, steering) : { model: this.served.id, prompt: ids }),
        ...sampling,
      };
      const reply = await this.client.complete(body, tokensSchema, signal);
      steering?.note(await this.unpack(reply, ids, prompt.length - 1));
      const isFirst = draft.ids.length === 0;
      for (const id of reply.choices[0].token_ids) if (!hasEnded()) await addToken(draft, id, writing, this.context);
      if (steering && (isFirst || hasEnded())) await this.confirm(steering, ids, writing);
      onToken();
    }
  }

  private buildSteeredRequest(ids: readonly number[], steering: ServedSteering): object {
    const request = buildResidualsRequest(this.served.id, ids, [this.hook.blocks - 1]);
    const vllm_xargs = { ...request.vllm_xargs, apply_steering_vectors: steering.describe(ids.length) };
    // Without a cache salt, the steered KV cache would be reused for later prompts with the same prefix.
    return { ...request, vllm_xargs, cache_salt: randomUUID() };
  }

  private async confirm(steering: ServedSteering, ids: readonly number[], { prompt, signal }: Writing): Promise<void> {
    const request = buildResidualsRequest(this.served.id, ids, [this.hook.blocks - 1]);
    const plain = await this.unpack(
      await this.client.complete(request, residualsSchema, signal),
      ids,
      prompt.length - 1,
    );
    if (!steering.wasApplied(plain))
      throw new InputError(
        `${this.client.address} did not steer the tokens that it was asked to, as happens where it reads a prompt in chunks. ` +
          "Start it with --no-enable-chunked-prefill.",
      );
  }

  private async unpack(
    { activations }: z.output<typeof residualsSchema>,
    ids: readonly number[],
    from: number,
  ): Promise<Float32Array> {
    const expected = { ids, layers: 1, width: this.hook.width, precision: this.served.precision };
    return (await unpackResiduals(this.client, activations?.residual_stream, expected, from))[0];
  }
}
