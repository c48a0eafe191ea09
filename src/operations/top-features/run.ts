import { requireSae } from "../../analysis/features/index-features";
import { strongestFeatures } from "../../analysis/inspection";
import { defineOperation, type OperationTask } from "../operation";
import { addDescription } from "../shared/features";
import { viewNothing } from "../shared/sections";
import { analyseEach } from "../shared/trace-rows";
import { spec, type TopFeaturesRow } from "./spec";
import { viewRow } from "./view";

export const topFeatures = defineOperation(
  spec,
  viewNothing,
  async (session, input, task: OperationTask<never, TopFeaturesRow>) => {
    const traces = await session.openTraces(input.file, input, task);
    const analyser = await session.openLens(session.resolveLens(input), task);
    requireSae(analyser.lens);
    for await (const [{ id, label }, analysis] of analyseEach(analyser, traces, task)) {
      const features = strongestFeatures(analysis, input.top || Infinity).map((peak) =>
        addDescription(analyser.lens, { ...peak, token: analysis.getText(peak.position) }),
      );
      const row = { id, label, features };
      await task.emit(row, () => viewRow(row));
    }
  },
);
