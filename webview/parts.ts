/** The pieces that every result's page is made of. */
import type { LeftOut } from "../src/protocol/report";
import type { FromResults } from "../src/protocol/results";
import { element } from "./element";

export type Content = Node | string;

/** What only the editor can do. An exported page has none. */
export interface Editor {
  send(message: FromResults): void;
  button(text: string, message: FromResults | (() => FromResults)): HTMLElement;
  /** Whether more of the result is on its way. */
  readonly isWorking?: boolean;
}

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

interface Qualified {
  readonly sets: readonly string[];
  readonly notes: readonly string[];
  readonly leftOut: readonly LeftOut[];
}

/** What a reader should know before trusting the figures, and which traces they leave out. */
export function renderCaveats({ sets, notes, leftOut }: Qualified, editor?: Editor): HTMLElement {
  const lists = leftOut.map(({ message, traces }) =>
    disclosure(
      message,
      false,
      element("p", { class: "ids" }, ...traces.map((trace) => traceLink(trace, sets, editor))),
    ),
  );
  return element("ul", { class: "caveats" }, ...[...notes, ...lists].map((item) => element("li", {}, item)));
}

export function traceLink(trace: LeftOut["traces"][number], sets: readonly string[], editor?: Editor): HTMLElement {
  const name = sets.length > 1 ? `${sets[trace.set]} · ${trace.id}` : trace.id;
  if (!editor) return element("span", {}, name);
  return link(name, () => editor.send({ kind: "open trace", trace }), `Open trace ${name}`);
}

export function link(text: string, onClick: () => void, label = `Open ${text}`): HTMLElement {
  const made = element("button", { class: "link", "aria-label": label }, text);
  made.addEventListener("click", onClick);
  return made;
}
