import { searchFeatures as search } from "../../analysis/features/search";
import { defineOperation, type OperationTask } from "../operation";
import { addDescription, indexSet } from "../shared/features";
import { type FoundFeature, spec } from "./spec";
import { view } from "./view";

export const searchFeatures = defineOperation(
  spec,
  view,
  async (session, input, task: OperationTask<never, FoundFeature>) => {
    const analyser = await session.openLens(session.resolveLens(input), task);
    const { lens } = analyser;
    if (input.in !== undefined) await indexSet(analyser, (await session.openSets([input.in], {}, task))[0], task);
    const found = search(lens, input.words.join(" "));
    for (const index of found) await task.emit({ index, descriptions: lens.descriptions.all(index) }, () => []);
    return found.map((index) => addDescription(lens, { index }));
  },
);
