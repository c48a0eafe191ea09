import { setUpCuda } from "../../analysis/cuda-setup";
import { diagnose } from "../../analysis/doctor";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const doctor = defineOperation(spec, view, async (session, input, task) => {
  if (input.cuda) task.onInfo(await setUpCuda(task));
  return diagnose(session.resolveLens(input), task);
});
