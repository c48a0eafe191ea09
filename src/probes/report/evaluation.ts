import type { Report } from "../../protocol/report";
import { heldOutRivals, type Measured, randomControl, shuffledControl } from "../controls/controls";
import type { Dataset } from "../dataset";
import type { ProbeContent } from "../probe-file";
import { describeTurnedSides } from "../sides";
import { type Heading, buildReport } from "./report";

export interface EvaluationInput {
  readonly dataset: Dataset<Measured & { readonly score: number }>;
  readonly probe: Pick<ProbeContent, "threshold" | "roles" | "tokens" | "training" | "labels">;
  readonly heading: Heading;
  readonly seed: number;
}

/** The report on a finished probe's scores. */
export function reportOnScores({ dataset, probe, heading, seed }: EvaluationInput): Report {
  const { threshold } = probe;
  const entries = dataset.entries.map((entry) => ({ ...entry, margin: entry.score - threshold }));
  const turned = describeTurnedSides(
    entries.map(({ trace }) => trace),
    probe.labels,
  );
  return buildReport({
    kind: "evaluation",
    heading,
    dataset: { ...dataset, entries, notes: [...turned, ...dataset.notes] },
    hasTurnedLabels: turned.length > 0,
    threshold,
    rivals: heldOutRivals(entries, probe, seed),
    random: randomControl(entries),
    shuffled: shuffledControl([]),
    seed,
  });
}
