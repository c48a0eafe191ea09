import type { Lens } from "../../lenses/lens";
import { addDescription } from "../shared/features";

/** The same explanation, with each feature's description. */
export function describeFeatures<Explained extends { readonly features: readonly { readonly index: number }[] }>(
  lens: Lens,
  explained: Explained,
) {
  const { features, ...rest } = explained;
  return { ...rest, features: features.map((feature) => addDescription<Explained["features"][number]>(lens, feature)) };
}
