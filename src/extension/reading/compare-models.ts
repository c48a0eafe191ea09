import { Uri } from "vscode";
import type { CompareModelsInput, ModelComparison, ShownPlace } from "../../operations/compare-models/spec";
import { LocatePassage } from "../../protocol/features";
import type { Behaviour } from "../operations/behaviour";
import { toRange } from "../ranges";
import { askForVersus, nameVersus } from "./model-tints";

export const comparingModels: Behaviour<CompareModelsInput> = {
  async start({ choices }, found) {
    const versus = choices.view.versus ?? (await askForVersus());
    return versus && { ...versus, ...found };
  },

  fields: () => ({
    versus: {
      label: "Compare with",
      show: nameVersus,
      async ask() {
        const versus = await askForVersus();
        return versus && { versusAdapter: undefined, versusModel: undefined, ...versus };
      },
    },
  }),

  steps: {
    async "show place"({ server, choices, pages }, { outcome }, { id, turn, start, end, feature }: ShownPlace) {
      const { file, versusAdapter, versusModel } = outcome.input as CompareModelsInput;
      const passage = { dataset: Uri.file(file).toString(), id, turn, span: { start, end } };
      const { uri, range } = await server.client.sendRequest(LocatePassage, passage);
      if (feature !== undefined) choices.tintFeature(feature);
      else choices.highlightBy((outcome.result as ModelComparison).by, { versusAdapter, versusModel });
      await pages.openAt(uri, toRange(range));
    },
  },
};
