import type { Precision } from "../../engine/devices";
import { Engine, type EngineOptions } from "../../engine/engine";
import type { Forecast } from "../../engine/messages";
import { countHeadRows } from "../../engine/plan";
import { type InTurn, takeTurns } from "../../engine/take-turns";
import type { Lens } from "../../lenses/lens";
import { hookName } from "../../models/hook";
import { loadAllWeights } from "../../models/whole-model";
import { detachRows, type Row } from "../../readings/rows";
import type { TokenizedTrace } from "../../readings/tokens";
import { Windows } from "../../readings/windows";
import { choosePace } from "../../sources/local";
import { range } from "../../stats/summary";
import { sha256 } from "../../store/hash";
import type { DownloadHost } from "../../store/hub/repository";
import { commonPrefixLength } from "../../store/prefix";
import { openRepository } from "../../store/repository";
import { tokenPosition } from "../../store/units";
import {
  AT_POSITION_0,
  describeForecasts,
  LIKELIEST,
  type PredictOptions,
  type Predictor,
  type TokenPrediction,
} from "./predictions";

/** A trace's tokens, and the windows that they are read in. */
export interface Sequence {
  readonly ids: Int32Array;
  readonly leadingSpecials: number;
  readonly windows: Windows;
}

interface RowsRequest {
  readonly from: number;
  /** Each row's `atHooks` has the lens's hook, and then the outputs of these blocks. By default, of the last. */
  readonly blocks?: readonly number[];
  readonly signal?: AbortSignal;
}

/** Every block and the head in the local engine, which it shares with any open lens of that model. */
export class LocalPredictor implements Predictor {
  readonly inTurn: InTurn;
  /** A text that is being typed, or a trace with the same prompt, goes on from here. */
  private last = { ids: new Int32Array() as Int32Array, predictions: [] as TokenPrediction[] };

  private constructor(
    readonly lens: Lens,
    private readonly engine: Engine,
    /** It is `exact` where `fast` was asked for and cannot be had. */
    readonly precision: Precision,
  ) {
    this.inTurn = takeTurns(engine);
  }

  /** Downloads what is missing. The engine starts on first need. Its rows have features where the lens has an SAE. */
  static async open(lens: Lens, host: DownloadHost & EngineOptions): Promise<LocalPredictor> {
    const { model, sae } = lens;
    const weights = await loadAllWeights(openRepository(model.name, host));
    const otherHooks = range(model.blocks).map((block) => ({
      name: hookName(block, "output"),
      blocks: block + 1,
      width: model.width,
    }));
    const fingerprint = sha256(JSON.stringify(["predicting", lens.fingerprint, weights.fingerprint, sae?.fingerprint]));
    const engine = Engine.forLens({ ...lens, weights, fingerprint, otherHooks }, host);
    return new LocalPredictor(lens, engine, await engine.settlePrecision(host.signal));
  }

  predict(input: TokenizedTrace, { signal, onGrow }: PredictOptions = {}): Promise<TokenPrediction[]> {
    const { ids, ...rest } = this.toSequence(input);
    // The last token predicts nothing that the trace has.
    const sequence = { ...rest, ids: ids.subarray(0, -1) };
    return this.inTurn(signal, async () => {
      const known = this.last.predictions.slice(0, commonPrefixLength(this.last.ids, ids));
      const predictions = known.length > 0 || ids.length === 0 ? known : [AT_POSITION_0];
      this.last = { ids, predictions };
      for (onGrow?.(predictions); predictions.length < ids.length; onGrow?.(predictions)) {
        const rows = await this.readRows(sequence, { from: predictions.length - 1, signal });
        const next = ids.subarray(predictions.length, predictions.length + rows.length);
        predictions.push(...(await this.forecast(listLastResiduals(rows), [...next], { signal })));
      }
      return predictions;
    });
  }

  toSequence({ tokens, leadingSpecials }: TokenizedTrace): Sequence {
    const ids = Int32Array.from(tokens, ({ id }) => id);
    return { ids, leadingSpecials, windows: new Windows(this.lens.model.context) };
  }

  /** The rows of one or more tokens from `from` on. Only what the engine does not hold is read. It needs its turn. */
  async readRows(
    { ids, leadingSpecials, windows }: Sequence,
    { from, blocks = [this.lens.model.blocks - 1], signal }: RowsRequest,
  ): Promise<Row[]> {
    const window = windows.around(tokenPosition(from), ids, leadingSpecials);
    const first = from - window.start;
    const maxTokens = choosePace(await this.engine.start()).chunkTokens("usual");
    const hooks = [0, ...blocks.map((block) => 1 + block)];
    for (;;) {
      signal?.throwIfAborted();
      const chunk = await this.engine.advance({ priority: "batch", ids: window.ids, from: first, maxTokens, hooks });
      if (chunk.start + chunk.tokens > first) return detachRows(chunk, first - chunk.start);
    }
  }

  /**
   * What some rows of the residual stream predict, each with the token that it is asked about.
   * @param versus Another model, and its own rows for the same places.
   */
  async forecast(
    residuals: readonly Float32Array[],
    next: readonly number[],
    options: {
      readonly count?: number;
      readonly versus?: { readonly predictor: LocalPredictor; readonly residuals: readonly Float32Array[] };
      readonly signal?: AbortSignal;
    },
  ): Promise<TokenPrediction[]> {
    const { count = LIKELIEST, versus, signal } = options;
    const step = countHeadRows(Math.max(this.lens.model.vocabulary, versus?.predictor.lens.model.vocabulary ?? 0));
    const forecasts: Forecast[] = [];
    for (let at = 0; at < residuals.length; at += step) {
      signal?.throwIfAborted();
      const stackPart = (rows: readonly Float32Array[]) => stack(rows.slice(at, at + step));
      forecasts.push(
        ...(await this.engine.predict({
          residuals: stackPart(residuals),
          next: next.slice(at, at + step),
          count,
          versus: await versus?.predictor.engine.readDistributions(stackPart(versus.residuals)),
        })),
      );
    }
    const own = await describeForecasts(this.lens, forecasts);
    if (!versus) return own;
    const theirs = forecasts.flatMap((forecast) => forecast.versus ?? []);
    const others = await describeForecasts(versus.predictor.lens, theirs);
    return own.map((prediction, at) => ({ ...prediction, kl: theirs[at].kl, other: others[at] }));
  }

  dispose(): void {
    this.engine.dispose();
  }
}

/** Of rows that were read with the default blocks. */
export function listLastResiduals(rows: readonly Row[]): Float32Array[] {
  return rows.map(({ atHooks }) => atHooks[1]);
}

function stack(rows: readonly Float32Array[]): Float32Array {
  const all = new Float32Array(rows.length * rows[0].length);
  rows.forEach((row, at) => all.set(row, at * row.length));
  return all;
}
