import { addBrokenRowsNote } from "../../analysis/broken-rows";
import { defineOperation } from "../operation";
import { addDescription } from "../shared/features";
import { rankByLabel } from "./rank";
import { spec } from "./spec";
import { view } from "./view";

export const rankFeatures = defineOperation(spec, view, async (session, input, task) => {
  const [set] = await session.openSets([input.file], input, task);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { workspaceFolder } = session;
  const ranking = await rankByLabel(analyser, { set, count: input.top || Infinity, workspaceFolder }, task);
  const features = ranking.features.map((feature) => addDescription(analyser.lens, feature));
  return addBrokenRowsNote({ ...ranking, features }, [set]);
});
