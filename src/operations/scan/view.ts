import path from "node:path";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatCount, formatPercent, formatQuantity } from "../../protocol/wording";
import { HIT_COLUMNS } from "../shared/hit-columns";
import { caveats, paragraph, table } from "../shared/sections";
import type { ScanRow, ScanSummary } from "./spec";

const WIDEST_ID = 40;

export function viewRow(row: ScanRow, idWidth: number): Section[] {
  return [
    table([row], [{ title: "id", cell: ({ id }) => id, width: Math.min(idWidth, WIDEST_ID) }, ...HIT_COLUMNS], "hits"),
  ];
}

export function view(summary: ScanSummary): ResultPage {
  const { probe, traces, recalled, scored, flagged, onlyFast, largestDifference, hits, expectedRate, output } = summary;
  const isCut = flagged > hits;
  const found = [
    `${probe} flags ${isCut && onlyFast > 0 ? "about " : ""}${formatCount(flagged)} of ${formatQuantity(scored, "trace")}${scored > 0 ? ` (${formatPercent(flagged / scored)})` : ""}.`,
    expectedRate === undefined
      ? "It is not calibrated, so scores have no percentile."
      : `It flags ${formatPercent(expectedRate)} of ordinary ones.`,
    scored < traces && `${formatCount(traces - scored)} more have no score.`,
    hits > 0 && hits !== flagged && `The hits are the ${formatCount(hits)} highest scores.`,
    output !== undefined && `The hits are saved in ${path.basename(output)}.`,
  ];
  const how = [
    hits > 0 && "* is above the probe's threshold.",
    recalled > 0 && `An earlier run had read ${formatQuantity(recalled, "trace")}.`,
    largestDifference !== null &&
      `${formatCount(scored - onlyFast)} were read at exact precision, where a score differed from its fast one by up to ${largestDifference.toPrecision(2)}.`,
  ];
  const join = (sentences: (string | false)[]) => sentences.filter(Boolean).join(" ");
  return {
    title: "Scan",
    sections: [
      paragraph(join(found), "aside"),
      ...(join(how) ? [{ ...paragraph(join(how), "aside"), only: "terminal" as const }] : []),
      caveats(summary),
    ],
  };
}
