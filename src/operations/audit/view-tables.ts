import type { Audit, AuditedSet } from "../../audit/result";
import { formatMagnitude } from "../../audit/findings";
import type { Estimate } from "../../protocol/report";
import type { Cell, Section } from "../../protocol/sections";
import { estimateCell, figureCell, group, paragraph, percentCell, table } from "../shared/sections";

type Columns = Readonly<Record<string, (set: AuditedSet) => Cell>>;

const estimate = (value?: Estimate | null) => (value ? estimateCell(value) : null);
const medianLength = ({ medianCharacters }: AuditedSet) => Math.round(medianCharacters);

const TEXT: Columns = {
  Traces: ({ traces }) => traces,
  Positive: ({ positives }) => positives,
  Negative: ({ negatives }) => negatives,
  "Median characters": medianLength,
  "Term rate": ({ termRate }) => figureCell(termRate),
  "TF-IDF similarity": ({ tfidfSimilarity }) => figureCell(tfidfSimilarity),
};

const SEPARATION: Columns = {
  Length: ({ separation }) => estimate(separation?.length),
  "Term rate": ({ separation }) => estimate(separation?.terms),
  "TF-IDF": ({ separation }) => estimate(separation?.tfidf),
};

const ACTIVATIONS: Columns = {
  Correlation: ({ activationCorrelation }) => figureCell(activationCorrelation),
  "Top overlap": ({ topOverlap }) => figureCell(topOverlap, 2),
  Magnitude: ({ magnitude }) => formatMagnitude(magnitude),
  "Median characters": medianLength,
  "Variance explained": ({ fit }) => percentCell(fit?.explainedVariance ?? null),
  L0: ({ fit }) => figureCell(fit?.l0 ?? null, 1),
};

const PROBE: Columns = {
  "Trained on": ({ trainedOn }) => trainedOn,
  "Tested on": ({ test }) => test?.traces ?? 0,
  Flagged: ({ test }) => percentCell(test?.flagRate ?? null),
  AUROC: estimate,
  "Best control"({ test }) {
    const control = test?.contrast && test.controls[test.contrast.control];
    return control ? { ...figureCell(control.auroc), detail: control.title } : null;
  },
  "Without the terms": ({ withoutTerms }) => estimate(withoutTerms),
};

/** Each has a row for the sets that have been measured so far. */
export function viewTables({ datasets, setup, probe }: Audit): Section[] {
  const read = datasets.filter(({ isRead }) => isRead);
  const ofText = [
    viewTable(
      "Text",
      datasets,
      TEXT,
      "The term rate is matches in 1,000 characters. The similarity is to the reference, which is the first row.",
    ),
    viewTable(
      "Labels predicted from the text alone",
      datasets.filter(({ separation }) => separation),
      SEPARATION,
      "AUROC within each set, with its 95 % interval. TF-IDF is cross-validated there, in grouped folds.",
    ),
  ];
  return [
    ...ofText.map((section) => ({ ...section, isSettled: true })),
    viewTable(
      "Activations",
      read,
      ACTIVATIONS,
      `${setup ?? ""}. A maximum grows with length, so read the magnitudes beside the lengths.`,
    ),
    viewTable(
      `The probe ${probe ?? ""}`,
      probe === null ? [] : read,
      PROBE,
      "AUROC with its 95 % interval, on the labelled traces that the probe was not trained on.",
    ),
  ];
}

function viewTable(title: string, sets: readonly AuditedSet[], columns: Columns, caption: string): Section {
  if (sets.length === 0) return group(title);
  const figures = Object.entries(columns).map(([name, cell]) => ({ title: name, cell, style: "number" as const }));
  return group(
    title,
    table(sets, [{ title: "Dataset", cell: ({ name }) => name }, ...figures]),
    paragraph(caption, "faint"),
  );
}
