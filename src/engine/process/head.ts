import { Tensor } from "onnxruntime-node";
import { areFinite } from "../../stats/vector";
import { TraceError } from "../../store/errors";
import { INPUT, OUTPUT } from "../graph/names";
import { buildFinalNorm, buildLogSoftmax } from "../graph/stages";
import type { Backend, Forecast, Plan, Predict } from "../messages";
import { countHeadRows } from "../plan";
import { computeKl, listLikeliest } from "./logits";
import { openStage, type Stage } from "./stage";

export const NOT_FINITE = "The model gave a value that is not finite. Check its weights.";

/** Runs what follows a model's last block. */
export class Head {
  private readonly vocabulary: number;
  private later?: { readonly finalNorm: Stage; readonly logSoftmax: Stage };

  constructor(
    private readonly plan: Plan,
    private readonly backend: Backend,
    private readonly unembed: Stage,
  ) {
    [this.vocabulary] = plan.network.embedding.shape;
  }

  /** @param normalised [rows, width], after the final norm. */
  async mapLogits<Result>(
    normalised: Float32Array,
    use: (logits: Float32Array, row: number) => Result,
  ): Promise<Result[]> {
    const results: Result[] = [];
    for (const rows of this.cutForHead(normalised))
      for (const logits of cut(await this.readLogits(rows), this.vocabulary)) results.push(use(logits, results.length));
    return results;
  }

  async predict({ residuals, next, count, versus }: Predict): Promise<Forecast[]> {
    const others = versus && cut(versus, versus.length / next.length);
    const forecasts: Forecast[] = [];
    for (const rows of this.cutForHead(residuals))
      for (const logprobs of cut(await this.readDistributions(rows), this.vocabulary)) {
        const [actual, other] = [next[forecasts.length], others?.[forecasts.length]];
        forecasts.push({
          ...buildForecast(logprobs, actual, count),
          versus: other && { ...buildForecast(other, actual, count), kl: computeKl(other, logprobs) },
        });
      }
    return forecasts;
  }

  /** From [rows, width] of the residual stream to [rows, vocabulary] log-probabilities. */
  async readDistributions(residuals: Float32Array): Promise<Float32Array> {
    const { plan, backend, vocabulary } = this;
    this.later ??= {
      finalNorm: await openStage(buildFinalNorm(plan, backend), backend, true),
      // The logits are on the host by then, where this is ten times as fast as a loop.
      logSoftmax: await openStage(buildLogSoftmax(), { ...backend, device: "cpu" }, true),
    };
    const normalised = await runOnRows(this.later.finalNorm, residuals, plan.network.width, OUTPUT.final);
    return runOnRows(this.later.logSoftmax, await this.readLogits(normalised), vocabulary, OUTPUT.logprobs);
  }

  private async readLogits(normalised: Float32Array): Promise<Float32Array> {
    const logits = await runOnRows(this.unembed, normalised, this.plan.network.width, OUTPUT.logits);
    if (!areFinite(logits)) throw new TraceError(NOT_FINITE);
    return logits;
  }

  private cutForHead(rows: Float32Array): Float32Array[] {
    return cut(rows, countHeadRows(this.vocabulary) * this.plan.network.width);
  }
}

function buildForecast(logprobs: Float32Array, actual: number, count: number): Forecast {
  const likeliest = listLikeliest(logprobs, count).map((id) => ({ id, logprob: logprobs[id] }));
  return { logprob: logprobs[actual], likeliest };
}

async function runOnRows(stage: Stage, rows: Float32Array, width: number, output: string): Promise<Float32Array> {
  const feeds = { [INPUT.headRows]: new Tensor(rows, [1, rows.length / width, width]) };
  return (await stage(() => feeds))[output].data as Float32Array;
}

function cut(values: Float32Array, length: number): Float32Array[] {
  return Array.from({ length: Math.ceil(values.length / length) }, (_, at) =>
    values.subarray(at * length, (at + 1) * length),
  );
}
