import { addBrokenRowsNote } from "../../analysis/broken-rows";
import { sweepLayers } from "../../analysis/probes/sweep";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const sweep = defineOperation(spec, view, async (session, input, task) => {
  const sets = await session.openSets(input.files, input, task);
  await task.claimPage(sets);
  return addBrokenRowsNote(await sweepLayers(session.resolveLens(input), sets, input, task, task), sets);
});
