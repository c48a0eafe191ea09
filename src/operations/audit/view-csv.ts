/** The tables that are only exported. Their columns are named for programs, and a figure that is undefined has an empty cell. */
import { type Audit, type AuditedSet, type Copy, SEPARATORS } from "../../audit/result";
import { CONTROLS, type Estimate } from "../../protocol/report";
import type { Section } from "../../protocol/sections";
import { table } from "../shared/sections";

type Cells = Record<string, string | number | null | undefined>;

function estimateCells(name: string, estimate?: Estimate | null): Cells {
  return { [name]: estimate?.auroc, [`${name}Low`]: estimate?.interval?.[0], [`${name}High`]: estimate?.interval?.[1] };
}

function buildCells(set: AuditedSet, probe: string | null): Cells {
  const { traces, positives, negatives, medianCharacters, termRate, tfidfSimilarity, separation } = set;
  const { activationCorrelation, magnitude, topOverlap, fit, trainedOn, test, withoutTerms } = set;
  return {
    file: set.file,
    ...{ traces, positives, negatives, medianCharacters, termRate, tfidfSimilarity },
    ...Object.fromEntries(
      SEPARATORS.flatMap((name) => Object.entries(estimateCells(`${name}Auroc`, separation?.[name]))),
    ),
    ...{ activationCorrelation, magnitude, topOverlap, explainedVariance: fit?.explainedVariance, l0: fit?.l0 },
    ...{ probe, trainedOn, testedOn: test?.traces, flagRate: test?.flagRate },
    ...estimateCells("auroc", set),
    ...Object.fromEntries(CONTROLS.map((name) => [`${name}Control`, test?.controls[name].auroc])),
    ...estimateCells("aurocWithoutTerms", withoutTerms),
  };
}

export function describeMatch({ isIdentical }: Copy): string {
  return isIdentical ? "identical" : "near-duplicate";
}

/** A row for each set, and once the search is done, a row for each trace that occurs in an earlier set. */
export function viewCsvTables({ datasets, overlaps, probe }: Audit): Section[] {
  const rows = datasets.map((set) => buildCells(set, probe));
  const columns = Object.keys(rows[0]).map((title) => ({ title, cell: (row: Cells) => row[title] ?? null }));
  const copies = table(
    overlaps?.flatMap((overlap) => overlap.copies) ?? [],
    [
      { title: "file", cell: ({ trace }) => datasets[trace.set].file },
      { title: "id", cell: ({ trace }) => trace.id },
      { title: "otherFile", cell: ({ other }) => datasets[other.set].file },
      { title: "otherId", cell: ({ other }) => other.id },
      { title: "match", cell: describeMatch },
    ],
    "copies",
  );
  return [table(rows, columns, "datasets"), ...(overlaps ? [copies] : [])].map((one) => ({ ...one, only: "csv" }));
}
