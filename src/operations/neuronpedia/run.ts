import { openNeuronpedia } from "../../analysis/descriptions/sources";
import { checkFeature } from "../../analysis/features/index-features";
import { InputError } from "../../store/errors";
import { defineOperation, type OperationTask } from "../operation";
import type { Described } from "../shared/features";
import { viewNothing } from "../shared/sections";
import { spec } from "./spec";
import { viewRow } from "./view";

export const askNeuronpedia = defineOperation(
  spec,
  viewNothing,
  async (session, input, task: OperationTask<never, Described>) => {
    const { lens } = await session.openLens(session.resolveLens(input), task);
    for (const feature of input.features) checkFeature(lens, feature);
    const neuronpedia = await openNeuronpedia(lens);
    if (!neuronpedia) throw new InputError("This lens's SAE is not known to be on Neuronpedia, so nothing was sent.");
    for (const index of input.features) {
      await neuronpedia.lookUp([index], task.signal);
      const { text = null, source = null } = neuronpedia.describe(index) ?? {};
      const row = { index, description: text, source };
      await task.emit(row, () => viewRow(row));
    }
  },
);
