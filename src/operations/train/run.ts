import path from "node:path";
import type * as z from "zod";
import type { AnalyserOptions } from "../../analysis/analyser";
import { UNTESTABLE } from "../../analysis/features/chosen-on";
import { claimTrainedProbe, listTraceFiles } from "../../analysis/outputs";
import { checkNameIsFree, findFreeProbeFile, getProbeName } from "../../analysis/probes/destination";
import { loadSetupForLayers } from "../../analysis/probes/layers";
import { chooseLayer } from "../../analysis/probes/sweep";
import { crossValidate, trainOnChosenFeatures } from "../../analysis/probes/train";
import { loadSetup } from "../../analysis/setup";
import type { TraceSet } from "../../probes/dataset";
import { pickLensParts } from "../../probes/probe";
import { checkProbePath, writeProbe } from "../../probes/probe-file";
import type { OpenSet, Session } from "../../session/session";
import type { Task } from "../../session/task";
import { defineOperation, type OperationTask } from "../operation";
import { prepareToFinish } from "../shared/finish-report";
import { spec, type TrainResult } from "./spec";
import { view } from "./view";

export const train = defineOperation(spec, view, runTraining);

/** @param opened The traces of the input's files, where the caller has labelled them in its own way. */
export async function runTraining(
  session: Session,
  input: z.output<typeof spec.input>,
  task: Task & Pick<OperationTask, "claimPage">,
  opened?: readonly OpenSet[],
): Promise<TrainResult> {
  const { save, out, layers, chosenOn: rankedBy, chosenOnTraces: traces } = input;
  if (out !== undefined) checkProbePath(out);
  const whole = { ...input, ids: undefined, limit: undefined, background: undefined };
  const chosenOn = (rankedBy ?? traces) && {
    sets: await session.openSets(rankedBy ?? [], whole, task),
    traces: traces ?? [],
  };
  const sets = opened ?? (await session.openSets(input.files, input, task));
  const finish = await prepareToFinish(sets, input);
  await task.claimPage(sets);
  const lens = session.resolveLens(input);
  const claim = save ? await prepareToClaim(lens, sets, input, task) : undefined;
  const claimed = await claim?.();

  const recipe = { ...input, encoding: input.featureEncoding };
  const purpose = save ? "probe" : "cross-validation";
  const layerChoice = layers && (await chooseLayer(lens, sets, { ...recipe, purpose }, task, task));
  const analyser = await session.openLens(layerChoice?.lens ?? lens, task);
  const options = { ...recipe, chosenOn, layerChoice, triesOpening: true, workspaceFolder: session.workspaceFolder };
  if (!claim || !claimed)
    return finish(await crossValidate(analyser, sets, { ...options, name: input.name ?? "cross-validation" }, task));

  const nameAfter = (file: string) => input.name ?? getProbeName(file);
  const { probe, report } = await trainOnChosenFeatures(
    analyser,
    sets,
    { ...options, name: nameAfter(claimed.file) },
    task,
  );
  // A name that was free may have been taken in the meantime.
  const output = out === undefined ? await claim() : claimed;
  const name = nameAfter(output.file);
  await writeProbe(output, { ...probe, name });
  task.onInfo(`Wrote the probe to ${output.file}.`);
  const figures = report ? finish(report) : ({ kind: "untested", notes: [UNTESTABLE] } as const);
  return { ...figures, probe: name, saved: { file: output.file, lens: pickLensParts(probe) } };
}

/** Returns a function that claims the probe's file: the one that is named, or else one that is free at the time. */
async function prepareToClaim(
  options: AnalyserOptions,
  sets: readonly TraceSet[],
  { out, folder, layers, probes: named = [], chosenOn = [], judge }: z.output<typeof spec.input>,
  task: Task,
) {
  const { lens, probes } = await (layers ? loadSetupForLayers : loadSetup)(options, task);
  if (out !== undefined && folder !== undefined) checkNameIsFree(out, probes);
  const permission = { approve: task.approveReplacement, inputs: listTraceFiles([...named, ...chosenOn, judge]) };
  const stem = path.parse(sets[0].name).name;
  return () => claimTrainedProbe(out ?? findFreeProbeFile(folder ?? "", stem, probes), lens, sets, permission);
}
