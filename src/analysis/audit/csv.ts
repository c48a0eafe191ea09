import { type Audit, type AuditedSet, SEPARATORS } from "../../protocol/audit-result";
import { CONTROLS, type Estimate } from "../../protocol/report";
import { buildSpreadsheet } from "../../store/spreadsheet";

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

/** For a file that we write, which holds no path of the machine. */
export function withSetNames(audit: Audit): Audit {
  return { ...audit, datasets: audit.datasets.map((set, at) => ({ ...set, file: audit.sets[at] })) };
}

/** A row for each set. A figure that is undefined has an empty cell. */
export function datasetsCsv({ datasets, probe }: Audit): string {
  const rows = datasets.map((set) => buildCells(set, probe));
  return buildSpreadsheet([Object.keys(rows[0]), ...rows.map((row) => Object.values(row))]);
}

/** A row for each trace that occurs in an earlier set. */
export function copiesCsv({ datasets, overlaps }: Audit): string {
  const rows = (overlaps ?? []).flatMap(({ copies }) =>
    copies.map(({ trace, other, isIdentical }) => [
      ...[trace, other].flatMap(({ set, id }) => [datasets[set].file, id]),
      isIdentical ? "identical" : "near-duplicate",
    ]),
  );
  return buildSpreadsheet([["file", "id", "otherFile", "otherId", "match"], ...rows]);
}
