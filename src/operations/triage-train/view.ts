import { formatRate, type Rate } from "../../protocol/rates";
import type { ResultPage, RichCell, Section } from "../../protocol/sections";
import { formatQuantity } from "../../protocol/wording";
import { viewReport } from "../shared/report-view";
import { button, estimateCell, group, paragraph, table } from "../shared/sections";
import type { TrainOnHitsResult } from "./spec";

const rateCell = (rate: Rate): RichCell => ({ text: formatRate(rate), value: rate.rate });

/** Those of a report read its files again, where the hits have no labels. */
function omitButtons(section: Section): Section {
  return section.kind === "group"
    ? { ...section, sections: section.sections.filter(({ kind }) => kind !== "buttons") }
    : section;
}

export function view(result: TrainOnHitsResult): ResultPage {
  const { title, sections } = viewReport(result);
  const { traces, old, new: newer, outcome, verdict } = result.comparison;
  const rows = [
    { ...newer, probe: `${newer.probe} (new)` },
    { ...old, probe: `${old.probe} (old)` },
  ];
  return {
    title,
    sections: [
      { ...paragraph(verdict, "verdict"), outcome: outcome ?? undefined },
      table(
        rows,
        [
          { title: "Probe", cell: ({ probe }) => probe },
          { title: "AUROC (95 % interval)", cell: estimateCell, style: "number" },
          { title: "Positives flagged", cell: ({ positives }) => rateCell(positives), style: "number" },
          { title: "Negatives flagged", cell: ({ negatives }) => rateCell(negatives), style: "number" },
        ],
        "old and new",
      ),
      paragraph(
        `On ${formatQuantity(traces, "trace")} that neither saw: the new probe is scored out of fold. The old one chose the hits, which lowers its figures on them.`,
        "faint",
      ),
      button("Calibrate the New Probe…", { kind: "step", name: "calibrate" }),
      group("The new probe and its controls", ...sections.map(omitButtons)),
    ],
  };
}
