/** Draws a view's sections in the terminal. */
import chalk from "chalk";
import { UsageError } from "../api";
import {
  type Cell,
  formatCell,
  linkTrace,
  listSections,
  type Section,
  type Table,
  type TintedText,
} from "../protocol/sections";
import { showControls, showOnOneLine } from "../protocol/wording";
import { note, print, problem } from "./terminal";

const MOST_IDS_NAMED = 40;
const ORANGE = [255, 150, 40];
const BLUE = [90, 165, 255];
const GREY = 225;

export class SectionPrinter {
  private hasPrinted = false;
  private lastColumns?: string;
  private readonly settled = new Set<string>();

  /** Those that were printed as settled are left out. */
  print(sections: readonly Section[]): void {
    for (const section of sections) {
      if (section.kind === "paragraph" && section.style === "aside") note(showOnOneLine(section.text));
      const lines = this.settled.size > 0 && this.settled.has(JSON.stringify(section)) ? [] : drawSection(section);
      if (lines.length > 0) this.printLines(lines, true);
    }
  }

  printSettled(sections: readonly Section[]): void {
    const settled = sections.filter(({ isSettled }) => isSettled);
    this.print(settled);
    for (const section of settled) this.settled.add(JSON.stringify(section));
  }

  /** A row that is one table goes on under the heading of the row before it. */
  printRow(sections: readonly Section[]): void {
    if (sections.length === 0) return;
    const columns =
      sections.length === 1 && sections[0].kind === "table" ? JSON.stringify(sections[0].columns) : undefined;
    const continues = columns !== undefined && columns === this.lastColumns;
    this.lastColumns = columns;
    const lines = sections.flatMap(drawSection).slice(continues ? 1 : 0);
    this.printLines(lines, lines.length > 1);
  }

  private printLines(lines: readonly string[], standsApart: boolean): void {
    print([...(this.hasPrinted && standsApart ? [""] : []), ...lines].join("\n"));
    this.hasPrinted = true;
  }
}

/** To stderr. A trace that could not be read fails the command. */
export function tellCaveats(sections: readonly Section[]): void {
  for (const section of listSections(sections)) {
    if (section.kind !== "caveats" || (section.only ?? "terminal") !== "terminal") continue;
    const { leftOut = [], sets = [], notes, problems = [] } = section;
    for (const { reason, message, traces } of leftOut) {
      const ids = traces.slice(0, MOST_IDS_NAMED).map((trace) => linkTrace(trace, sets).text);
      const rest = traces.length > ids.length ? " and more, which --json lists" : "";
      (reason === "unreadable" ? problem : note)(`${message} Ids: ${showOnOneLine(ids.join(", "))}${rest}.`);
    }
    notes.forEach((text) => note(text));
    problems.forEach((text) => problem(text));
    if (section.refusal !== undefined) throw new UsageError(section.refusal);
  }
}

function drawSection(section: Section): string[] {
  if ((section.only ?? "terminal") !== "terminal") return [];
  switch (section.kind) {
    case "paragraph": {
      const text = showOnOneLine(section.text);
      return section.style === "aside" ? [] : [section.style === "verdict" ? chalk.bold(text) : text];
    }
    case "figures":
      return drawTable({
        columns: [{ title: "" }, { title: "", style: "number" }, { title: "" }],
        rows: section.figures,
      });
    case "table":
      return drawTable(section);
    case "list":
      return section.items.map((item) => `- ${showOnOneLine(formatCell(item))}`);
    case "tinted":
      // Without colours, a legend of blank swatches says nothing.
      if (chalk.level === 0 && section.isLegend) return [];
      return [section.spans.map(drawSpan).join("").trimEnd()];
    case "group": {
      const lines = section.sections.flatMap(drawSection);
      return lines.length > 0 ? [chalk.bold.underline(showOnOneLine(section.title)), ...lines] : [];
    }
    case "buttons":
    case "caveats":
    case "charts":
    case "reading":
      return [];
  }
}

/** Without titles, it has no heading. */
function drawTable({
  columns,
  rows,
}: {
  columns: Table["columns"];
  rows: readonly (readonly (Cell | undefined)[])[];
}): string[] {
  if (rows.length === 0) return [];
  const titles = columns.map(({ title }) => showOnOneLine(title));
  const cells = rows.map((row) =>
    columns.map((_, at) => showOnOneLine(row[at] === undefined ? "" : formatCell(row[at]))),
  );
  const widths = columns.map(({ width }, at) =>
    Math.max(titles[at].length, width ?? cells.reduce((widest, row) => Math.max(widest, row[at].length), 0)),
  );
  const drawRow = (row: readonly string[]) =>
    row
      .map((cell, at) => (columns[at].style === "number" ? cell.padStart(widths[at]) : cell.padEnd(widths[at])))
      .join("  ")
      .trimEnd();
  return [...(titles.some(Boolean) ? [chalk.bold(drawRow(titles))] : []), ...cells.map(drawRow)];
}

/** Black on a light tint, which reads the same in a light and a dark terminal. */
function drawSpan({ text, strength, isFaint }: TintedText["spans"][number]): string {
  const shown = showControls(text);
  if (strength === undefined) return isFaint ? chalk.dim(shown) : shown;
  const [red, green, blue] = (strength > 0 ? ORANGE : BLUE).map((full) =>
    Math.round(GREY + (full - GREY) * Math.abs(strength)),
  );
  return chalk.black.bgRgb(red, green, blue)(shown);
}
