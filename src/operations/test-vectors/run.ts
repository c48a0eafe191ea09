import { listAnalyserFiles } from "../../analysis/export-files";
import { writeVectors } from "../../analysis/probes/test-vectors";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const writeTestVectors = defineOperation(spec, view, async (session, input, task) => {
  const lens = session.resolveLens({ ...input, probes: [input.probe], precision: "exact" });
  const analyser = await session.openLens(lens, task);
  const output = await task.claimFile(input.out, [], listAnalyserFiles(analyser));
  return { file: output.file, ...(await writeVectors(analyser, output, task.signal)) };
});
