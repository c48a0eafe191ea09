/** Draws a view's sections. It knows nothing of the operation that they came from. */
import {
  type Caveats,
  type Cell,
  formatCell,
  type Group,
  linkTrace,
  type ResultPage,
  type Section,
  type TintedText,
} from "../../src/protocol/sections";
import { formatCount } from "../../src/protocol/wording";
import { element } from "../element";
import { type Content, disclosure, link, renderTiles, table } from "../parts";
import type { Editor } from "./editor";
import { renderPlot } from "./plots";
import { renderReading } from "./reading";

export function renderPage({ title, sections }: ResultPage, editor?: Editor): HTMLElement {
  const buttons = editor && [
    editor.button("Options…", () => editor.send({ kind: "change options" })),
    editor.button("Export…", () => editor.send({ kind: "export" })),
  ];
  const header = element("header", {}, element("h1", {}, title), ...(buttons ?? []));
  return element("main", {}, header, ...sections.flatMap((section) => renderSection(section, editor, 2)));
}

/** @param level That of a group's heading. */
function renderSection(section: Section, editor: Editor | undefined, level: number): HTMLElement[] {
  if ((section.only ?? "page") !== "page") return [];
  switch (section.kind) {
    case "paragraph": {
      const { style = "", outcome = "", text } = section;
      const isFaint = style === "aside" || style === "status";
      return [element("p", { class: `${isFaint ? "faint" : ""} ${style} ${outcome}`.trim() }, text)];
    }
    case "figures":
      return [renderTiles(section.figures)];
    case "table": {
      const columns = section.columns.map((column, at) => ({
        ...column,
        cell: (row: readonly Cell[]) => renderCell(row[at], editor),
      }));
      return section.rows.length > 0 ? [table(section.rows, columns)] : [];
    }
    case "charts":
      return section.plots.length > 0
        ? [element("div", { class: "charts" }, ...section.plots.map((plot) => renderPlot(plot, editor)))]
        : [];
    case "list":
      return section.items.length > 0 ? [renderList(section.items.map((item) => renderCell(item, editor)))] : [];
    case "tinted":
      return [element("p", { class: "tinted" }, ...section.spans.map(renderSpan))];
    case "reading":
      return [renderReading(section)];
    case "buttons":
      return editor && !editor.isWorking
        ? section.buttons.map(({ text, action }) => editor.button(text, () => editor.send(action)))
        : [];
    case "caveats":
      return [renderCaveats(section, editor)];
    case "group":
      return renderGroup(section, editor, level);
  }
}

function renderGroup({ title, fold, sections }: Group, editor: Editor | undefined, level: number): HTMLElement[] {
  const content = sections.flatMap((section) => renderSection(section, editor, level + 1));
  if (content.length === 0) return [];
  if (fold) return [disclosure(title, fold === "open", ...content)];
  const titled = [element(`h${level}`, {}, title), ...content];
  return level > 2 ? titled : [element("section", {}, ...titled)];
}

function renderCell(cell: Cell, editor?: Editor): Content {
  if (typeof cell === "number" && Number.isInteger(cell)) return formatCount(cell);
  if (typeof cell !== "object" || cell === null) return formatCell(cell);
  const { text, detail, action } = cell;
  if (action && editor) {
    const act = () => editor.send(action);
    if (action.kind === "open trace") return link(text, act, `Open trace ${text}`);
    return action.kind === "step" && action.isLink ? link(text, act, text) : editor.button(text, act);
  }
  return element("span", {}, text, ...(detail ? [" ", element("small", {}, detail)] : []));
}

function renderList(items: readonly Content[]): HTMLElement {
  return element("ul", { class: "caveats" }, ...items.map((item) => element("li", {}, item)));
}

function renderCaveats({ notes, problems = [], leftOut = [], sets = [] }: Caveats, editor?: Editor): HTMLElement {
  const lists = leftOut.map(({ message, traces }) => {
    const links = traces.map((trace) => renderCell(linkTrace(trace, sets), editor));
    return disclosure(message, false, element("p", { class: "ids" }, ...links));
  });
  return renderList([...problems, ...notes, ...lists]);
}

function renderSpan({ text, strength, isFaint }: TintedText["spans"][number]): HTMLElement {
  const made = element("span", { class: isFaint ? "faint" : strength ? (strength < 0 ? "against" : "for") : "" }, text);
  made.style.setProperty("--strength", String(Math.abs(strength ?? 0)));
  return made;
}
