import { evaluateProbe } from "../../analysis/probes/evaluate";
import { defineOperation } from "../operation";
import { prepareToFinish } from "../shared/finish-report";
import { spec } from "./spec";
import { view } from "./view";

export const evaluate = defineOperation(spec, view, async (session, input, task) => {
  const sets = await session.openSets(input.files, input, task);
  await task.claimPage(sets);
  const finish = await prepareToFinish(sets, input);
  const analyser = await session.openLens(session.resolveLens({ ...input, probes: [input.probe] }), task);
  return finish(await evaluateProbe(analyser, analyser.probes[0], sets, { ...input, triesOpening: true }, task));
});
