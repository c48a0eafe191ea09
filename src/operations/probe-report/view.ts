import { CONTROL_TITLES } from "../../probes/report/wording";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatQuantity, formatCount, formatFigure, formatInterval } from "../../protocol/wording";
import { button, figureCell, group, paragraph, table } from "../shared/sections";
import type { StoredReport } from "./spec";

export function view({ probe, setup, report }: StoredReport): ResultPage {
  return {
    title: `Report of ${probe}`,
    sections: [
      ...(report ? viewFigures(report, setup) : viewLack(setup)),
      button("Check It on Labelled Traces", { kind: "step", name: "check" }),
    ],
  };
}

function viewLack(setup: string): Section[] {
  return [paragraph("This probe's file holds no held-out result.", "verdict"), paragraph(setup, "faint")];
}

function viewFigures(report: NonNullable<StoredReport["report"]>, setup: string): Section[] {
  const { verdict, dataset, traces, positives, auroc, interval, controls } = report;
  const titles: Partial<Record<string, string>> = CONTROL_TITLES;
  return [
    ...(verdict === undefined ? [] : [paragraph(verdict, "verdict")]),
    paragraph(
      `${dataset}: ${formatQuantity(traces, "trace")}, ${formatCount(positives)} of them positive. ${setup}`,
      "faint",
    ),
    { kind: "figures", figures: [["AUROC", formatFigure(auroc), formatInterval(interval)]] },
    group(
      "Controls",
      table(
        Object.entries(controls),
        [
          { title: "Control", cell: ([name]) => titles[name] ?? name },
          { title: "AUROC", cell: ([, control]) => figureCell(control.auroc), style: "number" },
        ],
        "controls",
      ),
    ),
    paragraph("A probe's file keeps these figures, and no trace or single score.", "faint"),
  ];
}
