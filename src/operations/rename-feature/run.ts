import { nameFeature } from "../../analysis/descriptions/sources";
import { checkFeature, requireSae } from "../../analysis/features/index-features";
import { defineOperation } from "../operation";
import { viewNothing } from "../shared/sections";
import { spec } from "./spec";

export const renameFeature = defineOperation(spec, viewNothing, async (session, input, task) => {
  const { feature, name, note } = input;
  const { lens } = await session.openLens(session.resolveLens(input), task);
  checkFeature(lens, feature);
  const file = await nameFeature(requireSae(lens), session.requireWorkspaceFolder(), { feature, name, note });
  task.onInfo(`Wrote ${file}.`);
  return { file };
});
