/** How well an SAE reconstructs the activations of some tokens. A figure that is undefined for them is null. */
export interface Fit {
  /** The mean number of features that fire on a token. */
  readonly l0: number | null;
  /** 1 − Σ‖x − reconstructed x‖² / Σ‖x − mean x‖² */
  readonly explainedVariance: number | null;
}

const POOR_VARIANCE = 0.5;
/** Fewer tokens say too little about their own variance. */
const FEWEST_TOKENS_TO_JUDGE = 16;

export class FitMeter {
  private tokens = 0;
  private fired = 0;
  private squaredError = 0;
  private squaredDeviation = 0;
  private readonly mean: Float64Array;

  /** @param isCentred Whether the SAE takes each token's own mean off first, so that the mean is no part of what it explains. */
  constructor(
    width: number,
    private readonly isCentred: boolean,
  ) {
    this.mean = new Float64Array(width);
  }

  /** Welford's update: a few elements of the residual have a mean far above their spread. */
  add(activations: Float32Array, featuresFired: number, squaredError: number): void {
    this.tokens++;
    this.fired += featuresFired;
    this.squaredError += squaredError;
    const centre = this.isCentred ? activations.reduce((sum, value) => sum + value, 0) / activations.length : 0;
    const { mean } = this;
    const share = 1 / this.tokens;
    let squaredStep = 0;
    for (let index = 0; index < activations.length; index++) {
      const step = activations[index] - centre - mean[index];
      mean[index] += step * share;
      squaredStep += step * step;
    }
    this.squaredDeviation += squaredStep * (1 - share);
  }

  get fit(): Fit {
    return {
      l0: this.tokens > 0 ? this.fired / this.tokens : null,
      explainedVariance: this.squaredDeviation > 0 ? 1 - this.squaredError / this.squaredDeviation : null,
    };
  }

  get isPoor(): boolean {
    return this.tokens >= FEWEST_TOKENS_TO_JUDGE && (this.fit.explainedVariance ?? 1) < POOR_VARIANCE;
  }
}
