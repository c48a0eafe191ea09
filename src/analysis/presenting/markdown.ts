import { showOnOneLine } from "../../protocol/wording";

/** Text that stays text: no link, image, table cell or emphasis can come of it. */
export function plain(text: string): string {
  return showOnOneLine(text).replace(/[\\`*_[\]()<>|~&!#$:@]|\.(?=\S)/g, "\\$&");
}

/** A token, in quotes that show its spaces, inside a fence that it cannot close. */
export function quoted(text: string): string {
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return `${fence}"${showOnOneLine(text)}"${fence}`;
}

export function table(
  header: readonly string[],
  alignments: readonly (":--" | "--:")[],
  rows: readonly string[][],
): string {
  // VS Code's hovers put no space between columns, so each cell ends in a space that is kept.
  const line = (cells: readonly string[]) => `| ${cells.join("\u2002\u200B | ")} |`;
  return [line(header), `| ${alignments.join(" | ")} |`, ...rows.map(line)].join("\n");
}
