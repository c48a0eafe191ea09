import type { LeftOut } from "../../protocol/report";
import { formatQuantity } from "../../protocol/wording";
import { assignFolds } from "../../stats/folds";
import { Random } from "../../stats/random";
import { hasBothClasses } from "../../stats/roc";
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";

export const FOLDS = 5;
/** An inner fit leaves out two folds, and still needs both classes. */
const FEWEST_FOLDS_WITH_BOTH = 3;

/** All that the folds have to know of a trace. */
interface Member {
  readonly positive: boolean;
  readonly group: number;
}

export type Folded<Kind extends Member> = Kind & { readonly fold: number };

const groupsOfClass = (entries: readonly Member[], positive: boolean) =>
  new Set(entries.filter((entry) => entry.positive === positive).map(({ group }) => group)).size;

/** Whether each fold can have a group of each class. */
export function canBeFolded(entries: readonly Member[]): boolean {
  return [true, false].every((positive) => groupsOfClass(entries, positive) >= FOLDS);
}

/** @param where Such as " in a.json", where the entries are one set of several. */
export function checkTrainable(
  { entries, leftOut }: { readonly entries: readonly Member[]; readonly leftOut: readonly LeftOut[] },
  where = "",
): void {
  if (canBeFolded(entries)) return;
  const positives = entries.filter(({ positive }) => positive).length;
  const negatives = entries.length - positives;
  const refuse = (reason: string) => new InputError([reason, ...leftOut.map(({ message }) => message)].join(" "));
  if (entries.length > 0 && !hasBothClasses(entries)) {
    const [present, absent] = positives > 0 ? ["positive", "negative"] : ["negative", "positive"];
    throw refuse(
      `There is only one class${where}: ${formatQuantity(entries.length, `${present} trace`)} and no ${absent} one. ` +
        `Add ${absent} traces, or check which labels are positive (--positive, or "Choose the Positive Labels" in the editor).`,
    );
  }
  if (Math.min(positives, negatives) < FOLDS)
    throw refuse(
      `There are too few traces${where}: ${positives} positive and ${negatives} negative. ${FOLDS} folds need at least ` +
        `${FOLDS} of each, and figures to rely on need dozens. Add traces, or take a quick probe in the editor.`,
    );
  throw refuse(
    `There are too few independent traces${where}: the positives fall into ${formatQuantity(groupsOfClass(entries, true), "group")} ` +
      `and the negatives into ${groupsOfClass(entries, false)}, and ${FOLDS} folds need ${FOLDS} of each. Traces are grouped when ` +
      "they share a prompt, a reply or the group field, or are near-duplicates. Add traces with other prompts and other wording.",
  );
}

/** Grouped, and stratified by class, or by whatever else is given. */
export function withFolds<Kind extends Member>(
  entries: readonly Kind[],
  seed: number,
  getStratum: (entry: Kind) => number = ({ positive }) => Number(positive),
): Folded<Kind>[] {
  const members = entries.map((entry) => ({ group: entry.group, stratum: getStratum(entry) }));
  const folds = assignFolds(members, FOLDS, new Random(seed));
  return entries.map((entry, at) => ({ ...entry, fold: folds[at] }));
}

/** Groups of mixed labels can leave a fold with one class. @returns What a reader should know of that. */
export function checkFolds(entries: readonly Folded<Member>[]): string[] {
  const whole = [...groupBy(entries, ({ fold }) => fold).values()].filter(hasBothClasses).length;
  if (whole < FEWEST_FOLDS_WITH_BOTH)
    throw new InputError(
      "The groups cannot be split into folds that have both classes. Add traces with other prompts.",
    );
  return whole < FOLDS
    ? [`Only ${whole} of the ${FOLDS} folds have both classes, and the AUROC is their weighted mean.`]
    : [];
}

/** Each entry's score from a fit to the other folds. */
export function outOfFold<Kind extends { readonly fold: number }>(
  entries: readonly Kind[],
  fit: (trained: readonly Kind[], fold: number) => (entry: Kind) => number,
): number[] {
  const scorers: ((entry: Kind) => number)[] = [];
  const others = (fold: number) => entries.filter((entry) => entry.fold !== fold);
  return entries.map((entry) => (scorers[entry.fold] ??= fit(others(entry.fold), entry.fold))(entry));
}
