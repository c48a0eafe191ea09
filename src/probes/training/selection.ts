import { classMeans, type Example } from "../../stats/linear";
import { groupBy, range } from "../../stats/summary";

export const LEAST_SELECTIVITY = 0.3;
export const FEWEST_FIRING_GROUPS = 5;

type Grouped = Example & { readonly group: number };

/** The features that fire in five groups or more. */
export function commonFeatures(examples: readonly Grouped[]): number[] {
  const { width } = examples[0].input;
  const firingGroups = new Uint32Array(width);
  const lastGroup = new Int32Array(width).fill(-1);
  for (const [group, members] of groupBy(examples, (example) => example.group)) {
    for (const { input } of members) {
      const columns = input.sparse?.columns ?? new Uint32Array();
      for (let at = 0; at < columns.length; at++) {
        if (lastGroup[columns[at]] !== group) firingGroups[columns[at]]++;
        lastGroup[columns[at]] = group;
      }
    }
  }
  return range(width).filter((feature) => firingGroups[feature] >= FEWEST_FIRING_GROUPS);
}

/** (mean₊ − mean₋) / (mean₊ + mean₋), for each of the {@link commonFeatures}. */
export function measureSelectivity(examples: readonly Grouped[]): { index: number; selectivity: number }[] {
  const { positive, negative } = classMeans(examples);
  return commonFeatures(examples).map((index) => ({
    index,
    selectivity: (positive[index] - negative[index]) / (positive[index] + negative[index]),
  }));
}

export function selectFeatures(examples: readonly Grouped[]): number[] {
  return measureSelectivity(examples).flatMap(({ index, selectivity }) =>
    selectivity > LEAST_SELECTIVITY ? index : [],
  );
}
