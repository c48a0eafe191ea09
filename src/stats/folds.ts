import type { Random } from "./random";
import { groupBy, indexOfLargest, range, sum } from "./summary";

export interface Member {
  readonly group: number;
  /** What should be spread evenly over the folds, such as the class. */
  readonly stratum: number;
}

/**
 * A fold for each member. No group is split. From the largest down, each group goes to the fold that has the least of
 * its strata so far, which is the greedy rule of scikit-learn's StratifiedGroupKFold.
 */
export function assignFolds(members: readonly Member[], count: number, random: Random): number[] {
  const buildStrata = (places: Iterable<number>) => groupBy(places, (at) => members[at].stratum);
  const totals = buildStrata(members.keys());
  const groups = random.shuffled([...groupBy(members.keys(), (at) => members[at].group).values()]);
  const held = range(count).map(() => new Map<number, number>());
  const folds = new Array<number>(members.length);
  for (const group of groups.sort((a, b) => b.length - a.length)) {
    const strata = [...buildStrata(group)];
    const merits = held.map((fold) =>
      sum(
        strata.map(([stratum, { length }]) => {
          const before = fold.get(stratum) ?? 0;
          // A fold that lacks a class has no AUROC, so filling a gap outweighs any gain in balance.
          return before === 0 ? strata.length : (-before * length) / (totals.get(stratum) ?? group).length ** 2;
        }),
      ),
    );
    const fold = indexOfLargest(merits);
    for (const [stratum, { length }] of strata) held[fold].set(stratum, (held[fold].get(stratum) ?? 0) + length);
    for (const at of group) folds[at] = fold;
  }
  return folds;
}

/**
 * Labels that mean nothing, but are as easy to memorise as the true ones. Groups of one label swap their labels
 * within their fold, so that each fold keeps both classes. In any other group, the members swap theirs.
 */
export function permuteLabels(
  members: readonly { readonly positive: boolean; readonly group: number; readonly fold: number }[],
  random: Random,
): boolean[] {
  const labels = members.map(({ positive }) => positive);
  const swapAmong = (units: readonly (readonly number[])[]) =>
    random.shuffled(units).forEach(([source], unit) => {
      for (const at of units[unit]) labels[at] = members[source].positive;
    });
  const groups = [...groupBy(members.keys(), (at) => members[at].group).values()];
  const hasOneLabel = (group: readonly number[]) =>
    group.every((at) => members[at].positive === members[group[0]].positive);
  for (const inFold of groupBy(groups.filter(hasOneLabel), ([at]) => members[at].fold).values()) swapAmong(inFold);
  for (const group of groups) if (!hasOneLabel(group)) swapAmong(group.map((at) => [at]));
  return labels;
}
