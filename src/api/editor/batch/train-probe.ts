import path from "node:path";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { UNTESTABLE } from "../../../analysis/features/chosen-on";
import { claimTrainedProbe } from "../../../analysis/outputs";
import { chooseLayer } from "../../../analysis/probes/sweep";
import { crossValidate, trainOnChosenFeatures } from "../../../analysis/probes/train";
import { hookName } from "../../../models/hook";
import type { TrainProbe } from "../../../protocol/probes";
import type { Report } from "../../../protocol/report";
import { LockedError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";
import { resolveProbeFile, getProbeName, saveProbe } from "../probes/destination";
import { openSets } from "./sets";
import { withAnalyser } from "../lenses/with-analyser";

export const trainProbe: RequestHandlerFn<typeof TrainProbe> = async (context, params, signal) => {
  const { recipe, destination, chosenOn: looked, sweptLayers, ...data } = params;
  const sets = await openSets(context.files, data);
  const stem = path.parse(sets.at(0)?.name ?? "").name;
  const chosenOn = looked && { sets: await openSets(context.files, looked), traces: looked.traces };
  const { workspaceFolder } = context.lens.options;
  const keep = (report: Report) =>
    context.results.keep({ kind: "report", report: notingBrokenRows(report, sets) }, sets);

  return withAnalyser(context, signal, async (analyser, task) => {
    const isSwept =
      recipe.input !== "features" &&
      sweptLayers?.some((layer) => hookName(layer, "output") === analyser.lens.hook.name);
    const input = { ...recipe, layers: sweptLayers, purpose: destination ? "probe" : "cross-validation" } as const;
    const settleOptions = async () => {
      const layerChoice = isSwept
        ? await chooseLayer(context.lens.options, sets, input, context.lens.buildHost(task), task)
        : undefined;
      return { ...recipe, chosenOn, layerChoice, name: stem, workspaceFolder };
    };
    if (!destination) return keep(await crossValidate(analyser, sets, await settleOptions(), task));
    const permission = { approve: context.client.approveReplacement };
    const claim = () =>
      claimTrainedProbe(resolveProbeFile(destination, stem, analyser.probes), analyser.lens, sets, permission);
    const claimed = await claim();
    const options = await settleOptions();
    const name = getProbeName(claimed.file);
    const { probe, report } = await trainOnChosenFeatures(analyser, sets, { ...options, name }, task);
    // A name that was free may have been taken in the meantime.
    const output = "file" in destination ? claimed : await claim();
    const probeFile = output.file;
    await saveProbe(output, probe);
    if (!report) return { probeFile, untested: UNTESTABLE };
    return { ...keep({ ...report, probe: getProbeName(probeFile) }), probeFile };
  }).catch((error: unknown) => {
    if (error instanceof LockedError) return { locked: error.message };
    throw error;
  });
};
