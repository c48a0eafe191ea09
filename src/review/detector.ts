/** What a detector or a probe says of each trace, filed under its hash so that rows may move. */
import * as z from "zod";
import { groupBy } from "../stats/summary";
import { type Candidate, referenceSchema, TraceFinder } from "./references";

export const labelSchema = z.union([z.string(), z.number(), z.boolean()]);

const predictionSchema = z.object({
  ...referenceSchema.shape,
  label: labelSchema.optional(),
  positive: z.boolean().nullable(),
  score: z.number().optional().describe("Higher for the positive class."),
  fold: z.int().optional().describe("Scores of different folds share no scale."),
});

export const detectorSchema = z.object({
  name: z.string(),
  kind: z.enum(["predictions", "probe"]),
  note: z.string().optional(),
  predictions: z.array(predictionSchema),
});

export type Prediction = z.output<typeof predictionSchema>;
export type Detector = z.output<typeof detectorSchema>;

/** One for each item. Copies of a trace are told apart by their ids. */
export function matchPredictions(
  { predictions }: Pick<Detector, "predictions">,
  items: readonly Candidate[],
): (Prediction | undefined)[] {
  const find = new TraceFinder(items).among(predictions);
  const byTrace = groupBy(predictions, (prediction) => prediction.traceHash ?? find(prediction)?.traceHash);
  const byBoth = new Map([...byTrace].flatMap(([hash = "", alike]) => alike.map((one) => [hash + one.id, one])));
  return items.map(({ traceHash, id }) => byBoth.get(traceHash + id) ?? byTrace.get(traceHash)?.[0]);
}

/** The later of two with one name counts. */
export function mergeDetectors(...lists: (readonly Detector[])[]): Detector[] {
  return [...new Map(lists.flat().map((detector) => [detector.name, detector])).values()];
}
