/** From an operation's input to a dataset under review, and to what its sources say. */
import path from "node:path";
import { probeDetectors } from "../../analysis/review/probe-detectors";
import { gatherSources } from "../../analysis/review/sources";
import type { Detector } from "../../review/detector";
import { getReviewFolder, readSetup } from "../../review/folder";
import type { Gathered } from "../../review/gather";
import type { Input, selectionInput } from "../../session/inputs";
import type { SelectedTraces } from "../../session/select-traces";
import type { Session } from "../../session/session";
import type { Task } from "../../session/task";
import { UsageError } from "../../store/errors";
import type { datasetInput, sourcesInput } from "./review-inputs";

type ReviewInput = Input<typeof datasetInput & typeof sourcesInput & typeof selectionInput>;

/** The fields that the review began with need not be named again. Predictions are checked against all rows, whatever the limit. */
export async function openDataset(session: Session, input: ReviewInput, task: Task): Promise<SelectedTraces> {
  const setup = await readSetup(getReviewFolder(input.file));
  return session.openTraces(input.file, { ...setup?.plan.fields, ...input, limit: undefined }, task);
}

/** A source that cannot be used stops the operation, as a ranking without it would pass for one with it. */
export async function gatherDataset(session: Session, input: ReviewInput, task: Task): Promise<Gathered> {
  const traces = await openDataset(session, input, task);
  const [{ source, index }, { predictions, raters, limit }] = [traces, input];
  const only = Array.from(traces.headings(), ({ id }) => id).slice(0, limit);
  const ask = () => askProbes(session, traces, input, task);
  return gatherSources({ source, index, predictions, raters, only, askProbes: ask }, task);
}

export async function askProbes(
  session: Session,
  traces: SelectedTraces,
  input: ReviewInput,
  task: Task,
): Promise<Detector[]> {
  const { probes, outOfFold, lens, model, sae, limit } = input;
  if (!probes && !outOfFold) {
    if (lens ?? model ?? sae) throw new UsageError("A lens is not used without --probe or --out-of-fold.");
    return [];
  }
  const { path: file } = traces.source;
  const set = { name: path.basename(file), path: file, traces: [...traces].slice(0, limit) };
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { workspaceFolder } = session;
  return probeDetectors(analyser, { set, probes: probes ? analyser.probes : [], outOfFold, workspaceFolder }, task);
}
