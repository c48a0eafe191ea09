/** What a probe keeps of its negatives, so that a score can be explained against them. */
import { getDumpPooling } from "../../lenses/dump-lens";
import type { Lens } from "../../lenses/lens";
import type { Row } from "../../readings/rows";
import type { Linear } from "../../stats/linear";
import { range } from "../../stats/summary";
import { addScaled, dot } from "../../stats/vector";
import { pack } from "../../store/packed";
import { poolRows } from "../pooling";
import type { Negatives } from "../probe-file";
import { canDecode } from "./decoding";
import { type FeatureRule, readFeatureInputs } from "./feature-inputs";

/** Each trace counts once, however long it is. So under `mean`, the mean token score is the negatives' mean score. */
export class NegativesMeter {
  private readonly activations: Float64Array;
  private readonly features: Float64Array;
  private traces = 0;

  constructor(
    private readonly rule: FeatureRule,
    private readonly lens: Lens,
  ) {
    const hasFeatures = rule.input === "features" || (canDecode(lens) && !getDumpPooling(lens));
    this.activations = new Float64Array(lens.hook.width);
    this.features = new Float64Array((hasFeatures && lens.sae?.network.features) || 0);
  }

  /** Takes one trace's scored rows. */
  add(rows: readonly Row[]): void {
    const { rule, lens, activations, features } = this;
    this.traces++;
    addScaled(activations, 1, poolRows(rows, { input: "residual", pooling: "mean", width: activations.length }));
    if (features.length === 0) return;
    for (const row of rows) {
      const [indices, values] = [row.featureIndices, readFeatureInputs(rule, lens, row)];
      for (let at = 0; at < indices.length; at++) features[indices[at]] += values[at] / rows.length;
    }
  }

  /** Undefined for a dump that was pooled otherwise than by the mean, which has lost the mean. */
  summarise({ weights, bias }: Linear): Negatives | undefined {
    const { rule, lens, activations, features, traces } = this;
    if ((getDumpPooling(lens) ?? "mean") !== "mean") return undefined;
    const readsFeatures = rule.input === "features";
    const kept = range(features.length).filter((at) => features[at] !== 0 && (!readsFeatures || weights[at] !== 0));
    return {
      score: bias + dot(weights, readsFeatures ? features : activations) / traces,
      sae: features.length > 0 ? lens.sae?.fingerprint : undefined,
      features: pack(Uint32Array.from(kept)),
      means: pack(Float32Array.from(kept, (index) => features[index] / traces)),
    };
  }
}
