import path from "node:path";
import { describeRecipe } from "../../analysis/wording";
import { readProbe } from "../../probes/probe-file";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const probeReport = defineOperation(spec, view, async (_, input) => {
  const file = await readProbe(input.probe);
  const recipe = describeRecipe({ ...file, method: file.training?.method });
  const setup = `${path.basename(file.model)} at ${file.hook}: ${recipe}`;
  return { probe: file.name, setup, report: file.report ?? null };
});
