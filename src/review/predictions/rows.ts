/** Reads another detector's file, in any container that traces come in, and tells which field is which. */
import { readUserRows } from "../../lenses/user-files";
import { InputError } from "../../store/errors";
import { getField, type Fields, listLeaves, spellingOfName } from "../../traces/fields";
import { isMissing } from "../../traces/labels";
import { describeProblem } from "../../traces/read-rows";
import type { Label } from "../../traces/trace";

/** In each list, an earlier name wins. */
const NAMES = {
  hash: ["text_hash"],
  index: ["sample_idx", "sample_index", "row_idx", "row_index", "idx", "index", "row"],
  id: ["id", "trace_id", "sample_id"],
  answer: ["prediction", "predicted_label", "pred_label", "predicted", "pred", "y_pred", "flagged"],
  score: ["score", "probability", "prob", "y_score", "y_prob", "logit"],
  truth: ["true_label", "gold_label", "ground_truth", "y_true", "label"],
  preview: ["text_preview", "preview", "text"],
};

/** Such as `af_probability`. */
const OTHER_SCORE = /[_.](?:probability|prob|score)$|^(?:probability|prob|scores?)[_.]/;

export type PredictionRow = Partial<Record<Exclude<keyof typeof NAMES, "score">, Label>> & {
  /** Where the user finds it, such as "line 4". */
  readonly place: string;
  readonly score?: number;
};

export async function readPredictionRows(file: string): Promise<PredictionRow[]> {
  const { items, problems } = await readUserRows(file, (fields, position, line) => ({
    fields,
    place: `row ${position}${line === undefined ? "" : ` (line ${line + 1})`}`,
  }));
  if (problems.length > 0) throw new InputError(`${describeProblem(problems[0])} None of its predictions is used.`);
  return checking(file, () => withRoles(items));
}

/** An `InputError` of the check is a clause, such as "it has no score", and becomes a sentence about the file. */
export function checking<Result>(file: string, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${file} cannot be used: ${error.message}.`) : error;
  }
}

function withRoles(rows: readonly { place: string; fields: Fields }[]): PredictionRow[] {
  const names = fieldNames(
    new Set(rows.flatMap(({ fields }) => listLeaves(fields).map(([name]) => spellingOfName(name)))),
  );
  return rows.map(({ place, fields }) => {
    const getValue = (name?: string) => parseScalar(name === undefined ? undefined : getField(fields, name), place);
    const { score, ...others } = names;
    const values = Object.entries(others).map(([role, name]) => [role, getValue(name)] as const);
    return { ...Object.fromEntries(values), place, score: parseNumber(getValue(score), place) };
  });
}

function fieldNames(present: ReadonlySet<string>): Partial<Record<keyof typeof NAMES, string>> {
  const found: Partial<Record<keyof typeof NAMES, string>> = Object.fromEntries(
    Object.entries(NAMES).map(([role, names]) => [role, names.find((name) => present.has(name))]),
  );
  const scores = found.score ? [found.score] : [...present].filter((name) => OTHER_SCORE.test(name));
  if (scores.length > 1) throw new InputError(`${scores.join(" or ")} could be its score. Call one of them "score"`);
  if (found.answer ?? scores.length > 0) return { ...found, score: scores.at(0) };
  // With nothing else to say, its label is its answer.
  if (found.truth === "label") return { ...found, answer: "label", truth: undefined };
  throw new InputError(`it has no "prediction" or "score". Its fields are: ${[...present].join(", ") || "none"}`);
}

function parseScalar(value: unknown, place: string): Label | undefined {
  if (value === undefined) return undefined;
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean")
    throw new InputError(`${place} has a list or an object where one value belongs`);
  return isMissing(value) ? undefined : value;
}

/** A spreadsheet may write 0.93 as 0,93 or as 93%. */
function parseNumber(value: Label | undefined, place: string): number | undefined {
  if (value === undefined) return undefined;
  const text = String(value).trim().replace("−", "-");
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text))
    throw new InputError(`the score "${text}" in ${place} can be read in two ways. Write it with a point, or no comma`);
  const number = Number(text.replace(",", ".").replace(/\s*%$/, "e-2"));
  if (!Number.isFinite(number)) throw new InputError(`the score "${text}" in ${place} is not a number`);
  return number;
}
