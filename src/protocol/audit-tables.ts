/** The audit's tables, which the editor and the terminal both show. */
import type { Audit, AuditedSet, Removal } from "./audit-result";
import type { Estimate } from "./report";
import { formatCount, formatEstimate, formatFigure, formatPercent, NONE } from "./wording";

export interface AuditTable {
  readonly title: string;
  readonly caption: string;
  readonly sets: readonly AuditedSet[];
  readonly columns: readonly (readonly [title: string, cell: (set: AuditedSet) => string])[];
}

const count = (amount?: number | null) => (typeof amount === "number" ? formatCount(amount) : NONE);
const estimate = (value?: Estimate | null) => (value ? formatEstimate(value) : NONE);

export function formatChange({ change, changeInterval }: Removal): string {
  return formatEstimate({ auroc: change, interval: changeInterval });
}

export function formatMagnitude(magnitude: number | null): string {
  return formatFigure(magnitude, magnitude !== null && Math.abs(magnitude) < 0.1 ? 5 : 3);
}

/** Each has a row for the sets that have been measured so far. One with no rows is left out. */
export function buildAuditTables({ datasets, setup, probe }: Audit): AuditTable[] {
  const read = datasets.filter(({ isRead }) => isRead);
  const tables: AuditTable[] = [
    {
      title: "Text",
      caption:
        "The term rate is matches in 1,000 characters. The similarity is to the reference, which is the first row.",
      sets: datasets,
      columns: [
        ["Traces", ({ traces }) => count(traces)],
        ["Positive", ({ positives }) => count(positives)],
        ["Negative", ({ negatives }) => count(negatives)],
        ["Median characters", ({ medianCharacters }) => count(Math.round(medianCharacters))],
        ["Term rate", ({ termRate }) => formatFigure(termRate)],
        ["TF-IDF similarity", ({ tfidfSimilarity }) => formatFigure(tfidfSimilarity)],
      ],
    },
    {
      title: "Labels told from the text alone",
      caption: "AUROC within each set, with its 95 % interval. TF-IDF is cross-validated there, in grouped folds.",
      sets: datasets.filter(({ separation }) => separation),
      columns: [
        ["Length", ({ separation }) => estimate(separation?.length)],
        ["Term rate", ({ separation }) => estimate(separation?.terms)],
        ["TF-IDF", ({ separation }) => estimate(separation?.tfidf)],
      ],
    },
    {
      title: "Activations",
      caption: `${setup ?? ""}. A maximum grows with length, so read the magnitudes beside the lengths.`,
      sets: read,
      columns: [
        ["Correlation", ({ activationCorrelation }) => formatFigure(activationCorrelation)],
        ["Top overlap", ({ topOverlap }) => formatFigure(topOverlap, 2)],
        ["Magnitude", ({ magnitude }) => formatMagnitude(magnitude)],
        ["Median characters", ({ medianCharacters }) => count(Math.round(medianCharacters))],
        ["Variance explained", ({ fit }) => formatPercent(fit?.explainedVariance ?? null)],
        ["L0", ({ fit }) => formatFigure(fit?.l0 ?? null, 1)],
      ],
    },
    {
      title: `The probe ${probe ?? ""}`,
      caption: "AUROC with its 95 % interval, on the labelled traces that the probe was not trained on.",
      sets: probe === null ? [] : read,
      columns: [
        ["Trained on", ({ trainedOn }) => count(trainedOn)],
        ["Tested on", ({ test }) => count(test?.traces ?? 0)],
        ["Flagged", ({ test }) => formatPercent(test?.flagRate ?? null)],
        ["AUROC", estimate],
        ["Best control", describeBestControl],
        ["Without the terms", ({ withoutTerms }) => estimate(withoutTerms)],
      ],
    },
  ];
  return tables.filter(({ sets }) => sets.length > 0);
}

function describeBestControl({ test }: AuditedSet): string {
  const control = test?.contrast && test.controls[test.contrast.control];
  return control ? `${formatFigure(control.auroc)} (${control.title})` : NONE;
}
