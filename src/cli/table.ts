import chalk from "chalk";
import { showOnOneLine } from "../protocol/wording";

/** The first row is the heading. Any cell may hold users' text. */
export function table(rows: readonly (readonly (string | number)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => showOnOneLine(String(cell))));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const [heading, ...lines] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
  return lines.length > 0 ? [chalk.bold(heading), ...lines] : [];
}
