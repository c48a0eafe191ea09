import { checkFeature } from "../../analysis/features/index-features";
import { computeLogitEffects, loadOutputHead } from "../../analysis/features/logit-effects";
import { computeFeatureProfile } from "../../analysis/features/profile";
import { computeFeatureUsage } from "../../analysis/features/usage";
import { defineOperation } from "../operation";
import { indexSet } from "../shared/features";
import { spec } from "./spec";
import { view } from "./view";

export const showFeature = defineOperation(spec, view, async (session, input, task) => {
  const { feature, file, top } = input;
  const [set] = await session.openSets([file], input, task);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { lens } = analyser;
  checkFeature(lens, feature);
  const indexed = await indexSet(analyser, set, task);
  const head = await loadOutputHead(lens, task);
  const [profile, effects, usage] = await Promise.all([
    computeFeatureProfile(analyser, feature),
    computeLogitEffects(lens, head, feature),
    computeFeatureUsage(analyser, indexed, feature, { strongest: top || Infinity }),
  ]);
  return { ...profile, effects, ...usage };
});
