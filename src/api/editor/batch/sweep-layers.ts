import { notingBrokenRows } from "../../../analysis/broken-rows";
import { sweepLayers as run } from "../../../analysis/probes/sweep";
import type { SweepLayers } from "../../../protocol/probes";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";
import { buildSweptLenses } from "./sweep-lenses";

export const sweepLayers: RequestHandlerFn<typeof SweepLayers> = async (
  context,
  { recipe, layers, ...data },
  signal,
) => {
  const { client, files, lens, results } = context;
  const { options } = lens;
  const sets = await openSets(files, data);
  const { pooling, roles } = recipe;
  const sweep = await client.withProgress(signal, (task) =>
    run(options, sets, { layers, pooling, roles }, lens.buildHost(task), task),
  );
  return {
    ...results.keep({ kind: "sweep", sweep: notingBrokenRows(sweep, sets) }, sets),
    lenses: await buildSweptLenses(sweep, lens, options),
  };
};
