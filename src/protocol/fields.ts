/** An operation's input as plain data, from which the command line makes options and the editor a form. */

interface FieldChoice {
  readonly value: string;
  readonly label: string;
  readonly detail?: string;
}

/** What a spec says of a field, beyond its zod type and description. */
export interface FieldOptions {
  /** On the command line, such as `--probe <file|name>` or `<files...>`. False leaves it out. By default, made from the key. */
  readonly usage?: string | false;
  /** Its heading in `--help`. */
  readonly group?: string;
  /** A list whose items may hold commas takes its option once for each. */
  readonly isRepeated?: boolean;
  /** A text whose option may be given more than once. The values are joined with commas. */
  readonly isJoined?: boolean;
  /** A list with commas whose option, given again, adds to it. Otherwise the later one counts. */
  readonly accumulates?: boolean;
  /** Its row in the form. A field without a title has none. */
  readonly title?: string;
  /** What no value stands for, such as "the lens's hook". */
  readonly blank?: string;
  readonly labels?: Readonly<Partial<Record<string, readonly [label: string, detail?: string]>>>;
  /** How the form asks, where the type does not say. */
  readonly control?: "trace files" | "trace field" | "probe" | "lens" | "file" | "folder" | "output" | "new folder";
  /** Of a file that the form asks for, without the dot. */
  readonly extension?: string;
  /** The form shows it only while other fields have these values. */
  readonly when?: Readonly<Record<string, string | boolean>>;
  /** It names a file, or something in a file's place, so that another value makes another result. */
  readonly isSource?: boolean;
}

export interface Field extends Omit<FieldOptions, "labels" | "usage"> {
  readonly key: string;
  readonly usage: string | false;
  readonly help: string;
  /** Of the value, or of each item of a list. */
  readonly type: "boolean" | "integer" | "number" | "text" | "choice";
  readonly isList: boolean;
  readonly isRequired: boolean;
  /** With another type than `choice`, the words that may stand in place of the whole value. */
  readonly choices: readonly FieldChoice[];
  readonly minimum?: number;
  readonly default?: unknown;
}

export type Values = Readonly<Record<string, unknown>>;

export type Parsed = { readonly value: unknown } | { readonly problem: string };

/** A slip such as 0-99999999 should not fill the memory. */
const LONGEST_RANGE = 1_000_000;

/** Reads what a user typed for a field. A list of whole numbers takes ranges, as in `0, 4-8`, and `#374` as features are written. */
export function parseField(field: Field, typed: string): Parsed {
  if (field.type !== "choice" && field.choices.some(({ value }) => value === typed)) return { value: typed };
  if (!field.isList || field.isRepeated) return parseItem(field, typed);
  const items = typed
    .split(field.type === "integer" ? /(?<![-–]\s*)[\s,]+(?!\s*[-–])/ : ",")
    .map((item) => item.trim());
  const parsed = items
    .filter((item) => item || field.type === "text")
    .flatMap((item) => (field.type === "integer" ? expandRange(item) : item))
    .map((item) => parseItem(field, item));
  return (
    parsed.find((item) => "problem" in item) ?? { value: parsed.flatMap((item) => ("value" in item ? item.value : [])) }
  );
}

function expandRange(item: string): string[] {
  const [, first, last] = (/^#?(\d+)\s*[-–]\s*#?(\d+)$/.exec(item) ?? []).map(Number);
  const length = last - first + 1;
  return length > 0 && length <= LONGEST_RANGE ? Array.from({ length }, (_, at) => String(first + at)) : [item];
}

function parseItem({ type, choices, minimum = -Infinity, isList }: Field, typed: string): Parsed {
  if (type === "choice" && !choices.some(({ value }) => value === typed))
    return { problem: `Allowed choices are ${choices.map(({ value }) => value).join(", ")}.` };
  if (type !== "integer" && type !== "number") return { value: typed };
  const digits = type === "integer" ? typed.replace("#", "") : typed;
  const value = digits.trim() ? Number(digits) : NaN;
  if (type === "integer" && !/^\s*#?\d+\s*$/.test(typed))
    return { problem: isList ? "Each must be a whole number, or a range such as 4-8." : "It must be a whole number." };
  if (!Number.isFinite(value)) return { problem: "It must be a number." };
  return value < minimum ? { problem: `It must be ${minimum} or more.` } : { value };
}
