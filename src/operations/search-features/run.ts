import { findHiddenMatch, searchByWord } from "../../analysis/search/by-word";
import { EMBEDDING_MODEL_PIN } from "../../store/hub/pins";
import { formatBytes } from "../../store/units";
import { defineOperation, type OperationTask } from "../operation";
import { addDescription, indexSet } from "../shared/features";
import { type FoundFeature, spec } from "./spec";
import { view } from "./view";

const { id, bytes } = EMBEDDING_MODEL_PIN;

export const searchFeatures = defineOperation(
  spec,
  view,
  async (session, input, task: OperationTask<never, FoundFeature>) => {
    const sets = await session.openSets(input.in === undefined ? [] : [input.in], input, task);
    const analyser = await session.openLens(session.resolveLens(input), task);
    const { lens } = analyser;
    for (const set of sets) await indexSet(analyser, set, task);
    const query = input.words.join(" ");
    const byWord = new Set(searchByWord(lens, query));

    const { meaningSearch } = session;
    const isByMeaning = input.by === undefined ? await meaningSearch.isReady() : input.by === "meaning";
    if (!isByMeaning && input.by === undefined)
      task.onInfo(`To search by meaning too, give --by meaning once. That downloads ${id} (${formatBytes(bytes)}).`);
    const similar = isByMeaning ? await meaningSearch.search(lens, query, task) : [];
    const found = [...[...byWord].map((index) => ({ index })), ...similar.filter(({ index }) => !byWord.has(index))];
    for (const one of found) await task.emit({ ...one, descriptions: lens.descriptions.all(one.index) }, () => []);
    return found.map((one) => ({
      ...addDescription(lens, one),
      foundIn: byWord.has(one.index) ? findHiddenMatch(lens.descriptions.all(one.index), query) : undefined,
    }));
  },
);
