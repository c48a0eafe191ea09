import { addBrokenRowsNote } from "../../analysis/broken-rows";
import { compareProbes } from "../../analysis/probes/compare";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const compare = defineOperation(spec, view, async (session, input, task) => {
  const sets = await session.openSets(input.files ?? [], input, task);
  await task.claimPage(sets);
  const lenses = session.resolveLenses(input);
  return addBrokenRowsNote(await compareProbes({ ...input, lenses, sets }, task, task), sets);
});
