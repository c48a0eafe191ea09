import { tintInView, versusInView } from "../../../analysis/presenting/predictions";
import type { TraceAnalysis } from "../../../analysis/trace-analysis";
import type { View } from "../../../protocol/reading";
import { getErrorMessage } from "../../../store/errors";
import type { Predictors } from "./predictors";

/** Fills in a finished analysis's predictions while the view shows them. Those that are done stay for the hover. */
export class LivePredictions {
  private job?: { readonly key: string; readonly life: AbortController };

  /** @param onChange Is given the first token whose prediction is new. */
  constructor(
    private readonly analysis: TraceAnalysis,
    private readonly predictors: Predictors,
    private readonly onChange: (from: number) => void,
  ) {}

  /** Whether a token's prediction is still to come. */
  isAwaited(position: number): boolean {
    return this.job !== undefined && position >= (this.analysis.predictions?.tokens.length ?? 0);
  }

  follow(view: View): void {
    const { analysis } = this;
    const key = JSON.stringify([versusInView(view)]);
    if (!tintInView(analysis, view)) {
      if (this.isAwaited(analysis.rows.length - 1)) this.cancel();
    } else if (this.job?.key !== key) {
      this.cancel();
      this.job = { key, life: new AbortController() };
      analysis.predictions = undefined;
      void this.predict(view, this.job.life.signal);
    }
  }

  cancel(): void {
    this.job?.life.abort();
    this.job = undefined;
  }

  private async predict(view: View, signal: AbortSignal): Promise<void> {
    const { analysis, onChange } = this;
    let known = 0;
    try {
      const predictor = await this.predictors.open(versusInView(view));
      await predictor.predict(analysis.input, {
        signal,
        onGrow(tokens) {
          if (signal.aborted) return;
          analysis.predictions = { tokens, versus: predictor.versus };
          onChange(known);
          known = tokens.length;
        },
      });
    } catch (error) {
      if (signal.aborted) return;
      this.job = undefined;
      analysis.predictions = { tokens: [], failure: getErrorMessage(error) };
      onChange(0);
    }
  }
}
