import { describeAgreement, type Disputes } from "../../protocol/disputes";
import type { ResultPage } from "../../protocol/sections";
import { formatQuantity, formatCount, NONE } from "../../protocol/wording";
import { figureCell, paragraph, table } from "../shared/sections";

export function view({ disputes, sources, agreement, traces }: Disputes): ResultPage {
  const sections = [
    table(disputes, [
      { title: "id", cell: ({ id }) => id },
      { title: "label", cell: ({ label }) => label ?? NONE },
      { title: "settled as", cell: ({ settledLabel }) => settledLabel ?? NONE },
      { title: "reasons", cell: ({ reasons }) => reasons.join("; ") },
    ]),
    table(sources, [
      { title: "source", cell: ({ name }) => name },
      { title: "traces", cell: (source) => source.traces, style: "number" },
      { title: "objects to", cell: ({ objections }) => objections, style: "number" },
      { title: "scored", cell: ({ scored }) => scored, style: "number" },
      { title: "AUROC", cell: ({ auroc }) => figureCell(auroc), style: "number" },
    ]),
    paragraph(`${formatCount(disputes.length)} of ${formatQuantity(traces, "trace")} disputed.`),
    ...(agreement.traces > 0 ? [paragraph(describeAgreement(agreement))] : []),
  ];
  return { title: "Disputes", sections };
}
