import type { Analyser } from "../../analysis/analyser";
import type { Predictor } from "../../analysis/predictions/predictions";
import { tintInView, versusInView } from "../../analysis/presenting/predictions";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import type { View } from "../../protocol/reading";
import type { Task } from "../../session/task";
import { UsageError } from "../../store/errors";
import type { Trace } from "../../traces/trace";
import { openSecondModel, tryTrace } from "../shared/predicting";
import { pickVersus } from "../shared/versus-input";
import type { InspectInput } from "./spec";

/** The editor's view, with what the options ask for. Its `versus` is set only where a second model has to run. */
export function buildView(input: InspectInput): View {
  const { view = { chartedFeatures: [] }, predictions } = input;
  const asked = pickVersus(input);
  const tint = input.tint ?? (asked ? "kl" : predictions ? "surprisal" : view.tint);
  const versus = asked ?? versusInView(view);
  if (tint && tint !== "surprisal" && !versus)
    throw new UsageError(`--tint ${tint} needs a second model: give --versus-adapter or --versus-model.`);
  return { ...view, tint, versus };
}

/**
 * Opens what a view asks for, so that a refusal comes before any trace is read.
 * @returns A function that gives an analysis the predictions that the view shows. It is false where that fails.
 */
export async function prepareToPredict(analyser: Analyser, view: View, task: Task) {
  const second = view.versus && (await openSecondModel(analyser, view.versus, task));
  second?.notes.forEach((note) => task.onNotice(note));
  const asked: Predictor | undefined = second ?? (view.tint && (await analyser.predictor(task)));
  return async (trace: Trace, analysis: TraceAnalysis): Promise<boolean> => {
    if (analysis.predictions ?? !tintInView(analysis, view)) return true;
    const predictor = asked ?? (await analyser.predictor(task));
    const tokens = await tryTrace(trace, task, predictor.predict(analysis.input, { signal: task.signal }));
    if (tokens) analysis.predictions = { tokens, versus: predictor.versus };
    return tokens !== undefined;
  };
}
