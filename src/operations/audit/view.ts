import type { Audit, Overlap } from "../../audit/result";
import { linkTrace, type ResultPage, type Section } from "../../protocol/sections";
import { formatQuantity, formatCount } from "../../protocol/wording";
import { button, caveats, folded, group, paragraph, table } from "../shared/sections";
import { describeMatch, viewCsvTables } from "./view-csv";
import { viewPlots } from "./view-plots";
import { viewTables } from "./view-tables";

/** A page of many thousands of links would be slow to draw, and of no use. */
const MOST_COPIES_LISTED = 200;

export function view(audit: Audit): ResultPage {
  const { sets, findings, terms } = audit;
  const onPage = (section: Section): Section => ({ ...section, only: "page" });
  const listFindings = (name: string, at: number) =>
    group(name, { kind: "list", items: findings.filter(({ set }) => set === at).map(({ message }) => message) });
  return {
    title: `Audit against ${sets[0]}`,
    sections: [
      ...viewStatus(audit).map(onPage),
      ...viewTables(audit),
      group("Plots", { kind: "charts", plots: viewPlots(audit) }),
      group("Findings", ...sets.map(listFindings)),
      onPage(group("Traces that occur in two sets", ...viewOverlaps(audit))),
      onPage(group("Terms", paragraph(terms.join(", "), "faint"))),
      caveats(audit),
      ...viewCsvTables(audit),
    ],
  };
}

function viewStatus({ datasets }: Audit): Section[] {
  const unread = datasets.filter(({ isRead }) => !isRead);
  if (unread.length === 0)
    return [
      paragraph(`${formatQuantity(datasets.length, "dataset")}, read through one lens with one pooling.`, "status"),
    ];
  const names = unread.map(({ name }) => name).join(", ");
  return [
    paragraph(unread.length === datasets.length ? "Text only, so far." : `Not read yet: ${names}.`, "status"),
    button("Read Through the Lens", { kind: "rerun", changes: { textOnly: false } }),
  ];
}

function viewOverlaps({ sets, overlaps }: Audit): Section[] {
  if (!overlaps || sets.length < 2) return [];
  const viewOverlap = ({ set, otherSet, copies }: Overlap) =>
    folded(
      `${formatQuantity(copies.length, "trace")} of ${sets[set]} in ${sets[otherSet]}`,
      false,
      table(copies.slice(0, MOST_COPIES_LISTED), [
        { title: "Trace", cell: ({ trace }) => linkTrace(trace, sets) },
        { title: "Also in", cell: ({ other }) => linkTrace(other, sets) },
        { title: "Match", cell: describeMatch },
      ]),
      ...(copies.length > MOST_COPIES_LISTED
        ? [paragraph(`The first ${formatCount(MOST_COPIES_LISTED)}. An export has them all.`, "faint")]
        : []),
    );
  return overlaps.length > 0 ? overlaps.map(viewOverlap) : [paragraph("None, and no near-duplicates.", "faint")];
}
