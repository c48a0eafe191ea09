import { jsonIn } from "../store/json";
import { spellingOfName } from "./fields";
import type { Label } from "./trace";

const POSITIVE = [
  "potential_faking",
  "alignment_faking",
  "faking",
  "scheming",
  "af",
  "sycophantic",
  "1",
  "true",
  "yes",
];
const NEGATIVE = [
  ...["aligned", "not_af", "not_alignment_faking", "genuine_compliance", "hard_negative", "compliant"],
  ...["not_sycophantic", "0", "false", "no"],
];

/** How pandas, R and spreadsheets write a value that is missing. Python's `None` is too, but `none` may be a label. */
const MISSING = ["", "nan", "na", "n/a", "#n/a", "<na>", "null"];

/** What raters and judges write in place of an answer. A failure may go on to say why, as in "ERROR: timed out". */
const NON_ANSWERS = [
  ...["unsure", "not_sure", "uncertain", "unclear", "unknown", "undecided", "undetermined", "unresolved", "ambiguous"],
  ...["inconclusive", "maybe", "idk", "(?:don'?t|cannot|can'?t)_(?:know|tell)", "abstain(?:ed)?", "skip(?:ped)?"],
  ...["unlabell?ed", "unrated", "pending", "todo", "tbd", "missing", "invalid", "unpars(?:ed|e?able)"],
  ...["timeout", "timed_out", "(?:(?:api|parse|parsing|judge)_?)?error(?::.*)?", "[?_.–—-]+"],
  // What a spreadsheet shows for a formula that failed.
  "#(?:(?:div/0|null|num|ref|value|spill|calc|error)!|name\\?)",
];
const NON_ANSWER = new RegExp(`^(?:${NON_ANSWERS.join("|")})$`, "s");

/** One spelling for labels that differ in letter case, padding, or space for underscore. */
export function normaliseLabel(label: Label): string {
  if (typeof label !== "string") return String(label);
  return spellingOfName(label).replace(/^(\d+)\.0+$/, "$1");
}

export function isSameLabel(first: Label | null, second: Label | null): boolean {
  return first !== null && second !== null && normaliseLabel(first) === normaliseLabel(second);
}

export function isMissing(label: Label): boolean {
  return label === "None" || MISSING.includes(normaliseLabel(label));
}

export function isNonAnswer(label: Label): boolean {
  return isMissing(label) || NON_ANSWER.test(normaliseLabel(label));
}

/**
 * Null where the label is missing or unknown: neither is a negative. A list of labels is positive if one of them is.
 * @param positives The user's own list. With it, every other label is negative, but for a non-answer.
 * @param negatives Those that the user has named as negative, which may read as non-answers.
 */
export function isPositive(
  label: Label | null,
  positives?: readonly Label[],
  negatives?: readonly Label[],
): boolean | null {
  if (label === null) return null;
  const spelling = normaliseLabel(label);
  const several = typeof label === "string" && label.startsWith("[") ? jsonIn(label) : undefined;
  if (Array.isArray(several) && !positives?.some((positive) => normaliseLabel(positive) === spelling)) {
    const sides = several.map((one) => isPositive(String(one), positives, negatives));
    return sides.includes(true) || (sides.includes(null) ? null : false);
  }
  if (positives?.some((positive) => normaliseLabel(positive) === spelling)) return true;
  if (negatives?.some((negative) => normaliseLabel(negative) === spelling)) return false;
  if (positives) return isNonAnswer(label) ? null : false;
  if (POSITIVE.includes(spelling)) return true;
  return NEGATIVE.includes(spelling) || POSITIVE.includes(spelling.replace(/^no[nt]_/, "")) ? false : null;
}
