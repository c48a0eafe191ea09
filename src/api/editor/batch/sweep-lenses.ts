import type { AnalyserOptions } from "../../../analysis/analyser";
import { loadSetup } from "../../../analysis/setup";
import { buildLensKeys } from "../../../probes/probe";
import type { SweptLens } from "../../../protocol/probes";
import type { Method, Sweep } from "../../../protocol/report";
import type { LensManager } from "../lenses/lens-manager";

/** For each method, the lens that reads the layer that it chose. @param options Those that the sweep was made with. */
export async function buildSweptLenses(
  { chosen, layers }: Sweep,
  lensManager: LensManager,
  options: AnalyserOptions,
): Promise<Record<Method, SweptLens>> {
  const { lens } = await lensManager.downloading((host) => loadSetup(options, host));
  const { model, adapters } = buildLensKeys(lens, "residual");
  const sweptLayers = layers.map(({ layer }) => layer);
  const buildLens = (method: Method) => ({ model, adapters, hook: chosen[method].hook, sweptLayers });
  return { logistic: buildLens("logistic"), difference: buildLens("difference") };
}
