import type { Audit, AuditedSet, Overlap } from "../../src/protocol/audit-result";
import { buildAuditTables } from "../../src/protocol/audit-tables";
import { counted, formatCount } from "../../src/protocol/wording";
import { element } from "../element";
import { renderCaveats, disclosure, type Editor, faint, section, table, traceLink } from "../parts";
import { renderPlots } from "./audit-plots";

/** A page of many thousands of links would be slow to draw, and of no use. */
const MOST_COPIES_LISTED = 200;

export function renderAudit(audit: Audit, editor?: Editor): HTMLElement[] {
  const tables = buildAuditTables(audit).map(({ title, caption, sets, columns }) => {
    const figures = columns.map(([name, cell]) => ({
      title: name,
      cell: (set: AuditedSet) => stacked(cell(set)),
      style: "number" as const,
    }));
    return section(
      title,
      table(sets, [{ title: "Dataset", cell: ({ name }) => element("span", { class: "dataset" }, name) }, ...figures]),
      faint(caption),
    );
  });
  const plots = renderPlots(audit, editor);
  return [
    renderStatus(audit, editor),
    ...tables,
    ...(plots.length > 0 ? [section("Plots", element("div", { class: "charts" }, ...plots))] : []),
    ...renderFindings(audit),
    ...renderOverlaps(audit, editor),
    section("Terms", faint(audit.terms.join(", "))),
    renderCaveats(audit, editor),
  ];
}

/** What a figure has in brackets goes below it, so that a table fits beside a trace. */
function stacked(cell: string): HTMLElement {
  const [figure, detail = ""] = cell.split(/ \((.*)\)$/);
  return element("span", {}, figure, element("small", {}, detail));
}

function renderStatus({ datasets, overlaps }: Audit, editor?: Editor): HTMLElement {
  const unread = datasets.filter(({ isRead }) => !isRead);
  const line = (...content: (string | Node)[]) => element("p", { class: "faint status" }, ...content);
  if (unread.length === 0)
    return line(`${counted(datasets.length, "dataset")}, read through one lens with one pooling.`);
  if (editor?.isWorking)
    return line(overlaps ? `Reading ${unread[0].name} through the lens…` : "Looking for confounds in the text…");
  const names =
    unread.length === datasets.length ? "Text only." : `Not read: ${unread.map(({ name }) => name).join(", ")}.`;
  return line(names, ...(editor ? [editor.button("Read Through the Lens", { kind: "continue" })] : []));
}

function renderFindings({ sets, findings }: Audit): HTMLElement[] {
  const lists = sets.flatMap((name, at) => {
    const items = findings.filter(({ set }) => set === at).map(({ message }) => element("li", {}, message));
    return items.length > 0 ? [element("h3", {}, name), element("ul", { class: "caveats findings" }, ...items)] : [];
  });
  return lists.length > 0 ? [section("Findings", ...lists)] : [];
}

function renderOverlaps({ sets, overlaps }: Audit, editor?: Editor): HTMLElement[] {
  if (!overlaps || sets.length < 2) return [];
  const renderList = ({ set, otherSet, copies }: Overlap) =>
    disclosure(
      `${counted(copies.length, "trace")} of ${sets[set]} in ${sets[otherSet]}`,
      false,
      table(copies.slice(0, MOST_COPIES_LISTED), [
        { title: "Trace", cell: ({ trace }) => traceLink(trace, sets, editor) },
        { title: "Also in", cell: ({ other }) => traceLink(other, sets, editor) },
        { title: "Match", cell: ({ isIdentical }) => (isIdentical ? "identical" : "near-duplicate") },
      ]),
      copies.length > MOST_COPIES_LISTED
        ? faint(`The first ${formatCount(MOST_COPIES_LISTED)}. An export has them all.`)
        : "",
    );
  const content = overlaps.length > 0 ? overlaps.map(renderList) : [faint("None, and no near-duplicates.")];
  return [section("Traces that occur in two sets", ...content)];
}
