/** A set's profile is the mean of its traces' max-pooled features: [features]. */
import type { LensFigures } from "./result";
import { range, sum } from "../stats/summary";
import { cosine } from "../stats/vector";

const STRONGEST = 100;

export type ProfileFigures = Pick<LensFigures, "activationCorrelation" | "magnitude" | "topOverlap">;

export function compareProfiles(profile?: Float64Array, reference?: Float64Array): ProfileFigures {
  const magnitude = profile ? averageProfile(profile) : null;
  if (!profile || !reference) return { activationCorrelation: null, magnitude, topOverlap: null };
  const [own, theirs] = [findStrongest(profile), new Set(findStrongest(reference))];
  const compared = Math.max(own.length, theirs.size);
  return {
    activationCorrelation: cosine(centred(profile), centred(reference)),
    magnitude,
    topOverlap: compared > 0 ? own.filter((feature) => theirs.has(feature)).length / compared : null,
  };
}

function averageProfile(profile: Float64Array): number {
  return sum(profile) / profile.length;
}

function centred(profile: Float64Array): Float64Array {
  const centre = averageProfile(profile);
  return profile.map((value) => value - centre);
}

/** Features that never fire would be shared for no better reason than their indices. */
function findStrongest(profile: Float64Array): number[] {
  return range(profile.length)
    .filter((feature) => profile[feature] > 0)
    .sort((first, second) => profile[second] - profile[first])
    .slice(0, STRONGEST);
}
