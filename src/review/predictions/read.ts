import { auroc } from "../../stats/roc";
import { InputError } from "../../store/errors";
import type { TraceIndex } from "../../traces/index/trace-index";
import { isSameLabel } from "../../traces/labels";
import { type Answer, answerReader, type Dataset, getLabels } from "../dataset";
import type { Prediction } from "../detector";
import { referTo } from "../references";
import { joinRows } from "./join";
import { checking, type PredictionRow, readPredictionRows } from "./rows";

/** A detector's score ranks its own answers almost perfectly. Its confidence in either answer does not. */
const LEAST_AUROC_OF_OWN_ANSWERS = 0.9;

export async function readPredictions(file: string, dataset: Dataset, index: TraceIndex): Promise<Prediction[]> {
  const rows = await readPredictionRows(file);
  return checking(file, () => {
    const getAnswer = createAnswerReader(rows, dataset);
    const predictions = joinRows(rows, dataset, index).flatMap(({ row, number }) => {
      const answer = getAnswer(row);
      return answer ? [{ ...referTo(dataset.items[number]), ...answer, score: row.score }] : [];
    });
    checkAnswers(predictions, dataset);
    // A judge's file, which has hashes, may have a likeliest answer and an expected value that differ.
    if (rows.some(({ hash }) => hash === undefined)) checkScores(predictions);
    return predictions;
  });
}

function createAnswerReader(
  rows: readonly PredictionRow[],
  dataset: Dataset,
): (row: PredictionRow) => Answer | undefined {
  if (rows.every(({ answer }) => answer === undefined)) {
    if (rows.some(({ score = 0 }) => score < 0 || score > 1))
      throw new InputError('its scores are not probabilities, so its threshold is not known. Add a "prediction" field');
    return ({ score }) => (score === undefined ? undefined : { positive: score > 0.5 });
  }
  const [getAnswer, labels] = [answerReader(dataset), getLabels(dataset)];
  return ({ answer, place }) => {
    const read = answer === undefined ? undefined : getAnswer(answer);
    const { label } = read ?? {};
    if (label !== undefined && !labels.some((known) => isSameLabel(known, label)))
      throw new InputError(`the prediction "${label}" in ${place} is none of ${labels.join(", ")}, true or false`);
    return read;
  };
}

function checkAnswers(predictions: readonly Prediction[], { items }: Dataset): void {
  if (predictions.length === 0) throw new InputError("it holds no prediction");
  if (
    predictions.some(({ label }) => label === undefined) &&
    items.every(({ positive }) => positive === null) &&
    items.some(({ label }) => label !== null)
  )
    throw new InputError("it answers positive or negative. Say first which of the dataset's labels are positive");
}

function checkScores(predictions: readonly Prediction[]): void {
  const cases = predictions.flatMap(({ score, positive }) =>
    score === undefined || positive === null ? [] : [{ score, positive }],
  );
  if ((auroc(cases) ?? 1) < LEAST_AUROC_OF_OWN_ANSWERS)
    throw new InputError(
      "its scores do not rise with its own predictions. They have to be those of the positive class",
    );
}
