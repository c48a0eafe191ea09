/** The vocabulary study's three plots. */
import type { Audit, AuditedSet } from "../../audit/result";
import type { Plot, ScatterAxis } from "../../protocol/plots";

interface Measure extends ScatterAxis {
  readonly key: keyof Pick<
    AuditedSet,
    "tfidfSimilarity" | "termRate" | "magnitude" | "activationCorrelation" | "auroc"
  >;
}

const SIMILARITY: Measure = { key: "tfidfSimilarity", title: "TF-IDF similarity to the reference" };
const TERM_RATE: Measure = { key: "termRate", title: "terms in 1,000 characters" };
const MAGNITUDE: Measure = { key: "magnitude", title: "magnitude" };
const CORRELATION: Measure = { key: "activationCorrelation", title: "activation correlation", top: 1 };
const AUROC: Measure = { key: "auroc", title: "AUROC, with its 95 % interval", top: 1, chance: 0.5 };

const PLOTS = [
  ["Vocabulary against correlation", SIMILARITY, CORRELATION],
  ["Magnitude against AUROC", MAGNITUDE, AUROC],
  ["Term rate against correlation", TERM_RATE, CORRELATION],
] as const;

export function viewPlots({ datasets }: Audit): Plot[] {
  return PLOTS.flatMap(([title, across, up]) => {
    const points = datasets.map((set) => ({
      name: set.name,
      right: set[across.key],
      high: set[up.key],
      interval: up === AUROC ? set.interval : null,
    }));
    return points.some(({ right, high }) => right !== null && high !== null)
      ? { kind: "scatter", title, across, up, points }
      : [];
  });
}
