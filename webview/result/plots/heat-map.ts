import { format, scaleLinear } from "d3";
import type { Cell, HeatMap } from "../../../src/protocol/report";
import { NONE } from "../../../src/protocol/wording";
import { element } from "../../element";
import { scrolling } from "../../parts";

const short = format(".2f");

/** With more columns, their names stand upright, so that the cells stay narrow. */
const MOST_LEVEL_NAMES = 4;

/** Lowest, neutral and highest. They are fixed, so that two maps compare. */
const SCALES = {
  cosine: { title: "cosine", domain: [-1, 0, 1], below: "null: the 95th percentile of |cosine| under permuted labels" },
  auroc: { title: "AUROC", domain: [0, 0.5, 1], below: "small: the 95 % interval" },
} satisfies Record<HeatMap["measure"], object>;

/** A table, so that every value can be read, copied and heard as well as seen. */
export function drawHeatMap({ measure, rowTitle, columnTitle, rows, columns, cells }: HeatMap): HTMLElement {
  const { title, domain, below } = SCALES[measure];
  const strength = scaleLinear(domain, [-1, 0, 1]).clamp(true);
  const renderCell = (cell: Cell | null) => {
    if (!cell) return element("td", {}, NONE);
    const made = element("td", { class: strength(cell.value) < 0 ? "against" : "for" }, short(cell.value));
    made.style.setProperty("--strength", String(Math.abs(strength(cell.value))));
    const remark = cell.interval?.map(short).join("–") ?? (cell.chance !== undefined && `null ${short(cell.chance)}`);
    if (remark) made.append(element("small", {}, remark));
    return made;
  };
  const head = element(
    "thead",
    {},
    element("tr", {}, element("td"), element("th", { class: "title", colspan: String(columns.length) }, columnTitle)),
    element(
      "tr",
      {},
      element("th", { class: "title" }, rowTitle),
      ...columns.map((name) => element("th", { scope: "col" }, element("span", {}, name))),
    ),
  );
  const body = rows.map((name, row) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...cells[row].map(renderCell)),
  );
  const hasRemarks = cells.flat().some((cell) => cell?.interval ?? cell?.chance !== undefined);
  const remarks = [
    ...(hasRemarks ? [below] : []),
    ...(cells.flat().includes(null) ? [`${NONE}: cannot be compared`] : []),
  ];
  const scale = element(
    "span",
    {},
    `${title} ${short(domain[0])}`,
    element("span", { class: "key ramp" }),
    short(domain[2]),
  );
  return element(
    "figure",
    {},
    scrolling(
      element(
        "table",
        { class: columns.length > MOST_LEVEL_NAMES ? "heat upright" : "heat" },
        head,
        element("tbody", {}, ...body),
      ),
    ),
    element("figcaption", {}, scale, ...remarks.map((remark) => element("span", {}, remark))),
  );
}
