import { searchFeatures as search } from "../../analysis/features/search";
import { defineOperation, type OperationTask } from "../operation";
import { addDescription, indexSet } from "../shared/features";
import { type FoundFeature, spec } from "./spec";
import { view } from "./view";

export const searchFeatures = defineOperation(
  spec,
  view,
  async (session, input, task: OperationTask<never, FoundFeature>) => {
    const sets = await session.openSets(input.in === undefined ? [] : [input.in], input, task);
    const analyser = await session.openLens(session.resolveLens(input), task);
    const { lens } = analyser;
    for (const set of sets) await indexSet(analyser, set, task);
    const found = search(lens, input.words.join(" "));
    for (const index of found) await task.emit({ index, descriptions: lens.descriptions.all(index) }, () => []);
    return found.map((index) => addDescription(lens, { index }));
  },
);
