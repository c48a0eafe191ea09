import { notingBrokenRows } from "../../../analysis/broken-rows";
import { compareProbes as run } from "../../../analysis/probes/compare";
import type { CompareProbes } from "../../../protocol/probes";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";

export const compareProbes: RequestHandlerFn<typeof CompareProbes> = async (context, params, signal) => {
  const { client, files, lens, results } = context;
  const { recipe, layers, otherLenses, probeFiles, ...data } = params;
  const { method, pooling, roles } = recipe;
  const lenses = [lens.options, ...otherLenses.map((name) => lens.buildLensOptions(name))];
  const sets = await openSets(files, data);
  const input = { lenses, sets, probes: [...probeFiles], layers, method, pooling, roles };
  const comparison = await client.withProgress(signal, (task) => run(input, lens.buildHost(task), task));
  return results.keep({ kind: "comparison", comparison: notingBrokenRows(comparison, sets) }, sets);
};
