import { type Agreement, type RaterPair, UNSURE } from "../protocol/disputes";
import { formatQuantity, formatCount } from "../protocol/wording";
import { cohenKappa, krippendorffAlpha } from "../stats/agreement";
import { isSameLabel, normaliseLabel } from "../traces/labels";
import type { Label } from "../traces/trace";
import { type Column, type Dataset, distinctLabels, withoutCopies } from "./dataset";
import type { Plan } from "./folder";
import { type Tally, voteBy } from "./tally";

export function agreementOfColumns(columns: readonly Column[]): Agreement {
  return computeAgreement(columns, `The columns ${columns.map(({ name }) => name).join(", ")}`);
}

/** Copies of a trace share their votes, so they count once. */
export function agreementOfVotes({ items }: Dataset, tally: Tally, scope?: Plan["scope"]): Agreement {
  const votes = withoutCopies(items).map(({ traceHash }) => tally.firstBlind(traceHash));
  const columns = tally.raters.map((name) => ({
    name,
    labels: votes.map((cast) => voteBy(cast, name)?.label ?? null),
  }));
  const agreement = computeAgreement(columns, 'First blind votes, "unsure" aside,');
  const caveat =
    scope === "sample" ? " The queue is a sample that holds every dispute, and on disputes agreement runs low." : "";
  return { ...agreement, covers: agreement.covers + caveat };
}

function computeAgreement(given: readonly Column[], subject: string): Agreement {
  const columns = given.map(({ name, labels }) => ({
    name,
    labels: labels.map((label) => (isSameLabel(label, UNSURE) ? null : label)),
  }));
  const units = (columns.at(0)?.labels ?? []).map((_, at) =>
    columns.flatMap(({ labels }) => labels[at] ?? []).map(normaliseLabel),
  );
  const traces = units.filter(({ length }) => length > 1).length;
  const pairs = columns
    .flatMap((first, at) => columns.slice(at + 1).map((second) => compareRaters(first, second)))
    .filter((pair) => pair.traces > 0);
  return {
    alpha: krippendorffAlpha(units),
    kappa: pairs.length === 1 ? pairs[0].kappa : null,
    traces,
    covers:
      traces > 0
        ? `${subject} on the ${formatCount(traces)} of ${formatQuantity(units.length, "trace")} that have two or more.`
        : "No trace has labels from two raters yet.",
    pairs,
  };
}

function compareRaters(first: Column, second: Column): RaterPair {
  const both = first.labels.flatMap((label, at): [Label, Label][] => {
    const other = second.labels[at];
    return label === null || other === null ? [] : [[label, other]];
  });
  const labels = distinctLabels(both.flat());
  const places = new Map(labels.map((label, place) => [normaliseLabel(label), place]));
  const spelt = both.map(([a, b]) => [normaliseLabel(a), normaliseLabel(b)] as const);
  const confusion = labels.map(() => labels.map(() => 0));
  for (const [a, b] of spelt) confusion[places.get(a) ?? 0][places.get(b) ?? 0]++;
  const raters = [first.name, second.name] as const;
  return { raters, traces: both.length, kappa: cohenKappa(spelt), labels: labels.map(String), confusion };
}
