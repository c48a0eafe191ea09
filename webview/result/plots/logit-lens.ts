import type { LogitLensGrid } from "../../../src/protocol/plots";
import { NONE, showOnOneLine } from "../../../src/protocol/wording";
import { element } from "../../element";
import { scrolling } from "../../parts";

/** A token that is only spaces would look like none. */
const spell = (text: string) => (text.trim() ? showOnOneLine(text) : showOnOneLine(text).replace(/\s/g, "␣"));

/** A table, so that every token can be read, copied and found. */
export function drawLogitLens({ columns, layers, cells }: LogitLensGrid): HTMLElement {
  const renderRow = (name: string, content: readonly HTMLElement[]) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...content);
  const renderCell = ({ text, probability, isNext, detail }: LogitLensGrid["cells"][number][number]) => {
    const made = element("td", { class: isNext ? "next" : "", title: detail }, spell(text));
    made.style.setProperty("--strength", String(probability));
    return made;
  };
  const head = element(
    "thead",
    {},
    renderRow(
      "token",
      columns.map(({ position, text }) => element("th", { scope: "col", title: `Token ${position}` }, spell(text))),
    ),
    renderRow(
      "next",
      columns.map(({ next }) => element("td", {}, next === undefined ? NONE : spell(next))),
    ),
  );
  const body = layers.map((layer, row) => renderRow(`layer ${layer}`, cells[row].map(renderCell)));
  const caption = element(
    "figcaption",
    {},
    element("span", {}, "probability 0", element("span", { class: "key probability" }), "1"),
    element("span", {}, "Bold: the token that comes next in the trace. Point at a cell for more."),
  );
  const grid = element("table", {}, head, element("tbody", {}, ...body));
  return element("figure", { class: "logit-lens" }, caption, scrolling(grid));
}
