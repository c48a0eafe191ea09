/** What an operation's view makes of its result. The terminal, the results page and CSV all draw this, and any text in it may be users'. */
import type { Values } from "./fields";
import type { Plot } from "./plots";
import type { LeftOut } from "./report";
import type { SharedReading } from "./shared-reading";

export interface ResultPage {
  readonly title: string;
  readonly sections: readonly Section[];
}

export type Section = Content & {
  /** Where it is drawn, if not everywhere. A table for `csv` is only exported. */
  readonly only?: "page" | "terminal" | "csv";
  /** In a partial result: it will not change, so the terminal prints it at once. */
  readonly isSettled?: boolean;
};

type Content = Paragraph | Figures | Table | Charts | List | TintedText | SharedReading | Buttons | Caveats | Group;

export interface Paragraph {
  readonly kind: "paragraph";
  readonly text: string;
  /** An `aside` goes to stderr. A screen reader speaks a `status` when it changes. */
  readonly style?: "verdict" | "faint" | "aside" | "status";
  /** Of a verdict. */
  readonly outcome?: "beats" | "ties" | "loses";
}

interface Figures {
  readonly kind: "figures";
  readonly figures: readonly (readonly [name: string, value: string, remark?: string])[];
}

export interface Table {
  readonly kind: "table";
  /** A table with a name can be exported as CSV. */
  readonly name?: string;
  /** The first names the rows. */
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Cell[])[];
}

export interface Column {
  readonly title: string;
  readonly style?: "number" | "prose";
  /** In characters, for a table whose rows are printed as they come. */
  readonly width?: number;
}

/** A number or a boolean stands as it is, and null for what is undefined. */
export type Cell = string | number | boolean | null | RichCell;

export interface RichCell {
  readonly text: string;
  /** Small below the text, or in brackets after it. */
  readonly detail?: string;
  /** What CSV holds in place of the text, with all its digits. */
  readonly value?: number | null;
  readonly action?: Action;
}

/** The terminal draws no chart, so a view gives its numbers in a table too. */
interface Charts {
  readonly kind: "charts";
  readonly plots: readonly Plot[];
}

interface List {
  readonly kind: "list";
  readonly items: readonly Cell[];
}

export interface TintedText {
  readonly kind: "tinted";
  /** It only explains the colours. */
  readonly isLegend?: boolean;
  /** A strength runs from -1, against, to 1, for. */
  readonly spans: readonly { readonly text: string; readonly strength?: number; readonly isFaint?: boolean }[];
}

/** Only the editor has them. */
interface Buttons {
  readonly kind: "buttons";
  readonly buttons: readonly { readonly text: string; readonly action: Action }[];
}

/** What a reader should know before trusting the figures. The terminal gives it on stderr, also beside JSON. */
export interface Caveats {
  readonly kind: "caveats";
  readonly notes: readonly string[];
  /** Each is also a failure of the command. */
  readonly problems?: readonly string[];
  /** Why nothing was done, where the result only says what the input lacks. The command fails as a wrong call. */
  readonly refusal?: string;
  readonly leftOut?: readonly LeftOut[];
  /** The names of the sets that `leftOut` points into. */
  readonly sets?: readonly string[];
}

export interface Group {
  readonly kind: "group";
  readonly title: string;
  /** Set where the page lets it be folded. */
  readonly fold?: "open" | "closed";
  readonly sections: readonly Section[];
}

/** A trace by its place in a set that the operation opened, as ids can repeat. */
export interface TraceLink {
  readonly set: string;
  readonly index: number;
  readonly id: string;
}

export type Action =
  | { readonly kind: "open trace"; readonly trace: TraceLink }
  /** Runs the operation again with these values changed, into the same tab. */
  | { readonly kind: "rerun"; readonly changes: Values }
  /** One of the steps that the editor has for this operation. In a cell it is a button, unless it only leads somewhere. */
  | { readonly kind: "step"; readonly name: string; readonly argument?: unknown; readonly isLink?: boolean };

export function listSections(sections: readonly Section[]): Section[] {
  return sections.flatMap((section) => [section, ...(section.kind === "group" ? listSections(section.sections) : [])]);
}

export function listNamedTables({ sections }: ResultPage): (Table & { readonly name: string })[] {
  return listSections(sections).flatMap((section) =>
    section.kind === "table" && section.name !== undefined ? { ...section, name: section.name } : [],
  );
}

export function formatCell(cell: Cell): string {
  if (cell === null) return "–";
  if (typeof cell !== "object") return String(cell);
  return cell.detail ? `${cell.text} (${cell.detail})` : cell.text;
}

export function linkTrace({ set, index, id }: LeftOut["traces"][number], sets: readonly string[]): RichCell {
  const text = sets.length > 1 ? `${sets[set]}:${id}` : id;
  return { text, action: { kind: "open trace", trace: { set: sets[set], index, id } } };
}
