/** What a whole model expected of a trace's tokens. */
import type { Forecast } from "../../engine/messages";
import type { Lens } from "../../lenses/lens";
import type { TokenizedTrace } from "../../readings/tokens";

/** How many of the likeliest tokens are kept for each place. */
export const LIKELIEST = 5;

export interface LikelyToken {
  readonly id: number;
  /** Empty for a row of the head that no token has. A part of a character is U+FFFD. */
  readonly text: string;
  readonly probability: number;
}

/** Nothing predicts position 0, so there the surprisal and the KL are null, and no token is listed. */
export interface TokenPrediction {
  /** −ln p(token | those before). */
  readonly surprisal: number | null;
  /** The likeliest tokens in this one's place. */
  readonly predicted: readonly LikelyToken[];
  /** KL(other ‖ this) in nats, of the distributions that predicted the token. Only against a second model. */
  readonly kl?: number | null;
  /** Euclidean, between the two models' activations at the lens's hook. Null where they cannot be compared. */
  readonly distance?: number | null;
  /** The second model's own. */
  readonly other?: Pick<TokenPrediction, "surprisal" | "predicted">;
}

/** A trace's predictions, as far as they have come. */
export interface Predictions {
  readonly tokens: readonly TokenPrediction[];
  /** The name of the model that they compare with, if they do. */
  readonly versus?: string;
  /** Why there are none. */
  readonly failure?: string;
}

export interface PredictOptions {
  readonly signal?: AbortSignal;
  /** Called with the predictions so far, each time that there are more. */
  readonly onGrow?: (predictions: readonly TokenPrediction[]) => void;
}

/** A lens's whole model, wherever it runs. */
export interface Predictor {
  readonly versus?: Predictions["versus"];
  /** One for each token. */
  predict(input: TokenizedTrace, options?: PredictOptions): Promise<TokenPrediction[]>;
  dispose(): void;
}

export const AT_POSITION_0: TokenPrediction = { surprisal: null, predicted: [] };

/** Adds each likely token's text. */
export async function describeForecasts(lens: Lens, forecasts: readonly Forecast[]): Promise<TokenPrediction[]> {
  const tokenizer = await lens.tokenizer();
  const ids = new Set(forecasts.flatMap(({ likeliest }) => likeliest.map(({ id }) => id)));
  const texts = new Map(await Promise.all([...ids].map(async (id) => [id, await tokenizer.decode([id])] as const)));
  return forecasts.map(({ logprob, likeliest }) => ({
    surprisal: Math.abs(logprob),
    predicted: likeliest.map(({ id, logprob }) => ({
      id,
      text: texts.get(id)?.text ?? "",
      probability: Math.exp(logprob),
    })),
  }));
}
