/** The end of the name of a judge's predictions file. */
export const PREDICTIONS_SUFFIX = ".predictions.jsonl";
