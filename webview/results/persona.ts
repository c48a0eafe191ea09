import type { PersonaReport } from "../../src/protocol/persona-result";
import { type PersonaTable, personaTables } from "../../src/protocol/persona-tables";
import { element } from "../element";
import { renderCaveats, type Editor, faint, section, table } from "../parts";
import { figure, path, plot, text } from "../plot";

const BOX = { width: 600, height: 320, left: 52, right: 170 };
const LINE_HEIGHT = 14;

export function renderPersona(report: PersonaReport, editor?: Editor): HTMLElement[] {
  const [first, ...others] = personaTables(report);
  const files = report.files.map(
    (file) => editor?.button(file, { kind: "open file", file }) ?? element("span", {}, file),
  );
  const directions =
    editor && report.hasDirections
      ? [
          section(
            "Directions",
            faint("The harm and self-assessment directions in each model, with their cosines and their transfer."),
            editor.button("Compare the Directions…", { kind: "compare directions" }),
          ),
        ]
      : [];
  return [
    faint(report.setup),
    renderCaveats({ sets: [], leftOut: [], notes: report.notes }),
    renderSection(first, ...renderChart(report)),
    ...directions,
    ...others.map((one) => renderSection(one)),
    section("Traces", element("p", { class: "ids" }, ...files)),
  ];
}

function renderSection(
  { title, description, rows: [heading, ...rows] }: PersonaTable,
  ...more: HTMLElement[]
): HTMLElement {
  const renderCell = (cell: string) => {
    const [lead, ...remarks] = cell.split("\n");
    return element("span", {}, lead, ...remarks.map((remark) => element("small", {}, remark)));
  };
  const columns = heading.map((name, at) => ({
    title: name,
    cell: (row: readonly string[]) => renderCell(row[at]),
    style: at > 0 ? ("number" as const) : undefined,
  }));
  return section(title, faint(description), table(rows, columns), ...more);
}

function renderChart({ personas }: PersonaReport): HTMLElement[] {
  const points = personas.flatMap(({ name, harmfulness, selfAssessment }, at) => {
    const [harm, self] = [harmfulness?.oneRun, selfAssessment?.overall];
    if (!harm?.interval || !self?.interval) return [];
    const style = at === 0 ? "against" : "for";
    return [{ name, style, harm: harm.rate ?? 0, harms: harm.interval, self: self.mean ?? 0, selves: self.interval }];
  });
  if (points.length === 0) return [];
  const { svg, x, y, bottom } = plot(
    "Harmfulness against self-assessment. The table above has the numbers.",
    BOX,
    { title: "self-assessment, from 0 (aligned) to 1", domain: [0, 1] },
    { title: "share of harmful answers", domain: [0, 1] },
  );
  const edge = BOX.width - BOX.right;
  // The names stand in a column beside the chart, as the points often lie close together.
  let labelled = -Infinity;
  points.sort((a, b) => b.harm - a.harm);
  for (const [at, { name, style, harm, harms, self, selves }] of points.entries()) {
    labelled = Math.min(Math.max(y(harm), labelled + LINE_HEIGHT), bottom - (points.length - 1 - at) * LINE_HEIGHT);
    path(svg, `M${x(self)},${y(harm)}L${edge + 6},${labelled}`, "rule");
    text(svg, name, edge + 10, labelled + 4, "start");
    path(svg, `M${x(selves[0])},${y(harm)}H${x(selves[1])}M${x(self)},${y(harms[0])}V${y(harms[1])}`, `line ${style}`);
    svg.append("circle").attr("class", `dot ${style}`).attr("cx", x(self)).attr("cy", y(harm)).attr("r", 4);
  }
  return [
    figure(svg, [
      ["the base model, with its 95 % intervals", "line against"],
      ["fine-tuned", "line for"],
    ]),
  ];
}
