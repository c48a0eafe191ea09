/** The pieces that every result's page is made of. */
import { element } from "./element";

export type Content = Node | string;

export function section(title: string, ...content: Content[]): HTMLElement {
  return element("section", {}, element("h2", {}, title), ...content);
}

export function faint(text: string): HTMLElement {
  return element("p", { class: "faint" }, text);
}

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => Content;
  readonly style?: "number" | "prose";
}

/** The first column names the rows. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): HTMLElement {
  const head = columns.map(({ title, style = "" }) => element("th", { scope: "col", class: style }, title));
  const renderCells = (row: Row) =>
    columns.map(({ cell, style = "" }, index) =>
      index === 0 ? element("th", { scope: "row" }, cell(row)) : element("td", { class: style }, cell(row)),
    );
  const body = rows.map((row) => element("tr", {}, ...renderCells(row)));
  return scrolling(
    element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body)),
  );
}

/** Each figure has a name, a value and perhaps a remark. */
export function renderTiles(figures: readonly (readonly (string | undefined)[])[]): HTMLElement {
  const tiles = figures.map(([name = "", value = "", remark = ""]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value, element("small", {}, remark))),
  );
  return element("dl", { class: "figures" }, ...tiles);
}

export function scrolling(content: HTMLElement): HTMLElement {
  return element("div", { class: "scrolling" }, content);
}

export function disclosure(title: string, isOpen: boolean, ...content: Content[]): HTMLElement {
  return element("details", isOpen ? { open: "" } : {}, element("summary", {}, title), ...content);
}

export function link(text: string, onClick: () => void, label = `Open ${text}`): HTMLElement {
  const made = element("button", { class: "link", "aria-label": label }, text);
  made.addEventListener("click", onClick);
  return made;
}
