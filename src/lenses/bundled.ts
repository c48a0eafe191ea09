import { BUNDLED_MODEL_PIN, LARGER_MODEL_PIN } from "../store/hub/pins";
import { installPath } from "../store/paths";
import { isSameName } from "../store/repository";

/** The name of the lens that comes with the product, and of its SAE. */
export const BUNDLED = "bundled";

export const BUNDLED_MODEL = BUNDLED_MODEL_PIN.id;
export const BUNDLED_MODEL_BYTES = BUNDLED_MODEL_PIN.bytes;
export const BUNDLED_HOOK = "blocks.15.hook_resid_post";
export const BUNDLED_SAE_FOLDER = installPath("media", "lens");
export const BUNDLED_PROBES = ["alignment-faking", "refusal"];

/** The preset for which the bundled probes are trained too. */
export const LARGER_LENS = "smollm2-1.7b";
export const LARGER_LENS_PARTS = { model: LARGER_MODEL_PIN.id, hook: "blocks.16.hook_resid_post" };

/** @param model The one that is read, where that is known. Any other than the larger one gets the bundled lens's probe. */
export function locateBundledProbe(name: string, model?: string): string {
  const isLarger = model !== undefined && isSameName(model, LARGER_LENS_PARTS.model);
  return installPath("media", "probes", isLarger ? LARGER_LENS : "", `${name}.probe.json`);
}
