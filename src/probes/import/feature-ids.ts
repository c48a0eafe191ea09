import { InputError } from "../../store/errors";
import { valueCount } from "../../store/tensors/tensor";
import type { ProbeContent } from "../probe-file";
import type { ImportQuestions } from "./questions";
import { expectVector } from "./read-out";
import { listKeys, type Source } from "./source";

const ALL = "all";
/** The keys under which a file says which inputs its weights refer to. */
const ID_KEYS = /(^|\.)(top_features|selected_features|feature_ids|feature_indices|features)(\.|$)/;

/**
 * @param width How many weights there are.
 * @returns Undefined where there is a weight for every input, and while the question is open.
 */
export async function resolveFeatureIds(
  { width, input }: { width: number; input?: ProbeContent["input"] },
  source: Source,
  questions: ImportQuestions,
): Promise<number[] | undefined> {
  const choices = source.choices(expectVector(width));
  const listed = [...source.parts.keys()].filter((key) => ID_KEYS.test(key));
  const fitting = listed.filter((key) => choices.some(({ value }) => value === key));
  if (!questions.has("features")) {
    if (listed.length === 0 && input !== "features") return undefined;
    if (listed.length > 0 && fitting.length === 0) throw misfit(source, listed, width);
    if (listed.length === 1) return idsAt(listed[0], width, source);
  }
  const answer = questions.ask({
    topic: "features",
    title: `Which features do the ${width} weights refer to?`,
    choices: [...choices, { value: ALL, description: "there is a weight for each, in order" }],
    other: ["file"],
  });
  return answer === undefined || answer === ALL ? undefined : idsAt(answer, width, source);
}

async function idsAt(reference: string, width: number, source: Source): Promise<number[]> {
  const ids = (await source.take(reference, expectVector(width), "the feature ids")).read();
  if (ids.some((id) => !Number.isInteger(id) || id < 0) || new Set(ids).size < ids.length)
    throw new InputError(`${reference} cannot be the feature ids: they are whole numbers from 0, all different.`);
  return [...ids];
}

/** Any part of such a classifier would score traces without complaint, and mean nothing. */
function misfit({ file, parts }: Source, keys: readonly string[], width: number): InputError {
  const count = keys
    .map((key) => parts.get(key))
    .reduce((sum, part) => sum + (part?.kind === "numbers" ? valueCount(part.shape) : 0), 0);
  const signs = [
    ...(keys.length > 1 ? [`${keys.length} layers`] : []),
    ...(width > count && width % count === 0 ? [`${width / count} statistics of each feature`] : []),
  ];
  const diagnosis = signs.length > 0 ? ` It seems to read ${signs.join(" and ")}.` : "";
  return new InputError(
    `${file} has ${width} weights for the ${count} features in ${listKeys(keys)}.${diagnosis} ` +
      'A probe has one weight for each feature, at one hook and under one pooling: train such a probe, or if those are not its features, say which are under "features".',
  );
}
