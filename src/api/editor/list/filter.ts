/** The terms of the list's filter. */
import { showOnOneLine } from "../../../protocol/wording";
import { FILTER_TERMS } from "../../../protocol/files";
import type { TraceIndex } from "../../../traces/index/trace-index";
import { normaliseLabel } from "../../../traces/labels";

/** A word, or some in quotes. */
const TERM = /(?:[^\s"]|"[^"]*"?)+/g;
const LABEL = "label:";
const MOST_NAMED = 8;

/** Every part of it has to match. */
export interface Filter {
  readonly isEmpty: boolean;
  /** What the index can answer, given a trace's number. */
  readonly tests: readonly ((number: number) => boolean)[];
  /** What only a search of the texts can answer. */
  readonly texts: readonly string[];
  /** What the probe's verdict has to be. */
  readonly flags: readonly boolean[];
  /** The labels that it names and no trace has. */
  readonly unknownLabels: readonly string[];
}

export function parseFilter(typed: string, index: TraceIndex): Filter {
  const terms = (typed.toLowerCase().match(TERM) ?? []).map((term) => term.replaceAll('"', "")).filter(Boolean);
  const tests: Filter["tests"][number][] = [];
  const [texts, flags, unknownLabels]: [string[], boolean[], string[]] = [[], [], []];
  for (const term of terms) {
    if (term === "is:flagged" || term === "is:unflagged") flags.push(term === "is:flagged");
    else if (term === "is:positive" || term === "is:negative")
      tests.push((number) => index.isPositive(number) === (term === "is:positive"));
    else if (term.startsWith(LABEL)) {
      const wanted = term.slice(LABEL.length);
      const isWanted = (label: ReturnType<TraceIndex["getLabel"]>) =>
        normaliseLabel(label ?? "") === normaliseLabel(wanted);
      const labels = new Set([null, ...index.labelCounts.keys()].filter(isWanted));
      if (labels.size === 0) unknownLabels.push(wanted);
      tests.push((number) => labels.has(index.getLabel(number)));
    } else texts.push(term);
  }
  return { isEmpty: terms.length === 0, tests, texts, flags, unknownLabels };
}

/** Says which term it is that no trace matches. @param isTextFound Whether the search of the texts found any trace. */
export function explainNoMatch(filter: Filter, index: TraceIndex, isTextFound: boolean): string | undefined {
  const quote = (text: string) => `"${showOnOneLine(text.slice(0, 40))}"`;
  const list = (names: string[]) => names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : ".");
  const label = filter.unknownLabels.at(0);
  if (label !== undefined) {
    const known = [...index.labelCounts.keys()].map((name) => quote(String(name)));
    return known.length > 0
      ? `No label is ${quote(label)}. The labels are ${list(known)}`
      : "These traces have no labels.";
  }
  if (isTextFound || filter.texts.length === 0) return undefined;
  const unknown = filter.texts.find((term) => term.startsWith("is:"));
  if (unknown) return `${quote(unknown)} is not a filter. Use ${FILTER_TERMS}.`;
  return `No trace has ${filter.texts.map(quote).join(" and ")} in its text. You can also use ${FILTER_TERMS}.`;
}
