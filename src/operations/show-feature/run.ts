import { checkFeature } from "../../analysis/features/index-features";
import { computeLogitEffects, loadOutputHead } from "../../analysis/features/logit-effects";
import { computeFeatureProfile } from "../../analysis/features/profile";
import { computeFeatureUsage } from "../../analysis/features/usage";
import { defineOperation, type OperationTask } from "../operation";
import { indexSet } from "../shared/features";
import { type FeatureReport, spec } from "./spec";
import { view, viewReport } from "./view";

export const showFeatures = defineOperation(
  spec,
  view,
  async (session, input, task: OperationTask<never, FeatureReport>) => {
    const { features, file, top } = input;
    const [set] = await session.openSets([file], input, task);
    const analyser = await session.openLens(session.resolveLens(input), task);
    const { lens } = analyser;
    for (const feature of features) checkFeature(lens, feature);
    const indexed = await indexSet(analyser, set, task);
    const head = await loadOutputHead(lens, task);
    const notes = new Set<string>();
    for (const feature of new Set(features)) {
      const [profile, effects, usage] = await Promise.all([
        computeFeatureProfile(analyser, feature),
        computeLogitEffects(lens, head, feature),
        computeFeatureUsage(analyser, indexed, feature, { strongest: top || Infinity }),
      ]);
      const report = { ...profile, effects, ...usage };
      await task.emit(report, () => viewReport(report));
      for (const note of usage.notes) notes.add(note);
    }
    return { notes: [...notes] };
  },
);
