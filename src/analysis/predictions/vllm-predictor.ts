import * as z from "zod";
import type { Forecast } from "../../engine/messages";
import type { Lens } from "../../lenses/lens";
import type { TokenizedTrace } from "../../readings/tokens";
import { Windows } from "../../readings/windows";
import type { VllmClient } from "../../sources/vllm/client";
import type { ServedModel } from "../../sources/vllm/handshake";
import { InputError } from "../../store/errors";
import { tokenPosition } from "../../store/units";
import {
  AT_POSITION_0,
  describeForecasts,
  LIKELIEST,
  type PredictOptions,
  type Predictor,
  type TokenPrediction,
} from "./predictions";

/** For each token of the prompt but the first: the likeliest tokens in its place and the token itself, by id. */
const replySchema = z.object({
  choices: z.tuple([
    z.object({ prompt_logprobs: z.array(z.record(z.string(), z.object({ logprob: z.number() })).nullable()) }),
  ]),
});

/** Predictions from a vLLM server's `prompt_logprobs`, one request for each window. */
export class VllmPredictor implements Predictor {
  private readonly client: VllmClient;
  private readonly windows: Windows;

  constructor(
    private readonly served: ServedModel,
    private readonly lens: Lens,
  ) {
    this.client = served.openClient();
    // A window is followed by the token that its last one predicts, and by one that the server has to write.
    this.windows = new Windows(served.context - 2);
  }

  async predict(input: TokenizedTrace, { signal, onGrow }: PredictOptions = {}): Promise<TokenPrediction[]> {
    const ids = Int32Array.from(input.tokens, ({ id }) => id);
    let predictions = ids.length > 0 ? [AT_POSITION_0] : [];
    for (onGrow?.(predictions); predictions.length < ids.length; onGrow?.(predictions)) {
      const from = tokenPosition(predictions.length - 1);
      const window = this.windows.around(from, ids.subarray(0, -1), input.leadingSpecials);
      const prompt = [...window.ids, ids[window.start + window.ids.length]];
      const forecasts = await this.readForecasts(prompt, signal);
      predictions = predictions.concat(await describeForecasts(this.lens, forecasts.slice(from - window.start)));
    }
    return predictions;
  }

  dispose(): void {
    this.client.dispose();
  }

  private async readForecasts(prompt: readonly number[], signal?: AbortSignal): Promise<Forecast[]> {
    const body = { model: this.served.id, prompt, max_tokens: 1, temperature: 0, prompt_logprobs: LIKELIEST };
    const [{ prompt_logprobs: places }] = (await this.client.complete(body, replySchema, signal)).choices;
    return prompt.slice(1).map((actual, at) => {
      const listed = Object.entries(places.at(at + 1) ?? {})
        .map(([id, { logprob }]) => ({ id: Number(id), logprob }))
        .sort((a, b) => b.logprob - a.logprob);
      const own = listed.find(({ id }) => id === actual);
      if (!own || listed[0].logprob > 0)
        throw new InputError(
          `${this.client.address} does not give each token's log-probability. Start it with --logprobs-mode raw_logprobs.`,
        );
      return { logprob: own.logprob, likeliest: listed.slice(0, LIKELIEST) };
    });
  }
}
