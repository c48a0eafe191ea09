import { strongerIn } from "../../analysis/features/differences";
import { requireSae } from "../../analysis/features/index-features";
import { UsageError } from "../../store/errors";
import { defineOperation, type OperationTask } from "../operation";
import { addDescription } from "../shared/features";
import { viewNothing } from "../shared/sections";
import { analyseEach } from "../shared/trace-rows";
import { type DiffFeaturesRow, spec } from "./spec";
import { viewRow } from "./view";

export const diffFeatures = defineOperation(
  spec,
  viewNothing,
  async (session, input, task: OperationTask<never, DiffFeaturesRow>) => {
    const traces = await session.openTraces(input.file, input, task);
    // An id that the file lacks has been named already.
    if (traces.length < 2 && new Set(input.ids).size === 2 && input.limit === undefined) return;
    if (traces.length !== 2) throw new UsageError("Name two different traces, each with --trace.");
    const analyser = await session.openLens(session.resolveLens(input), task);
    requireSae(analyser.lens);
    const pair = [];
    for await (const read of analyseEach(analyser, traces, task)) pair.push(read);
    if (pair.length < 2) return;
    for (const [[{ id }, analysis], [{ id: other }, otherAnalysis]] of [pair, pair.toReversed()]) {
      const stronger = strongerIn(analysis, otherAnalysis, input.top || Infinity);
      const row = { id, other, features: stronger.map((feature) => addDescription(analyser.lens, feature)) };
      await task.emit(row, () => viewRow(row));
    }
  },
);
