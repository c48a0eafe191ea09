/** What the figures of an audit mean, in words. docs/evaluating.md gives the rules. */
import { ADVICE_ON_SPLIT_PAIRS, showsSplitPairs } from "../probes/report/verdict";
import { type Audit, type AuditedSet, type Finding, SEPARATORS } from "./result";
import { formatQuantity, formatCount, formatEstimate, formatFigure, formatPercent } from "../protocol/wording";

const SEPARATES_FROM = 0.8;
/** The limits on correlation and magnitude are the vocabulary study's. */
const FAR = { correlation: 0.5, magnitudeTimes: 2, shareOfSimilarity: 0.25, lossOfFit: 0.15 };
const SEPARATOR_TITLES = { length: "length", terms: "the term rate", tfidf: "TF-IDF" };

type Figures = Omit<Audit, "findings">;
type Rule = (set: AuditedSet, audit: Figures, at: number) => string | false | null | undefined;

const RULES: Record<Finding["kind"], Rule> = {
  "one class": ({ positives, negatives }) =>
    positives > 0 !== negatives > 0 &&
    `It has one class: ${formatQuantity(positives + negatives, positives > 0 ? "positive trace" : "negative trace")}. ` +
      "AUROC is undefined, and a probe that is trained with it can learn its style in place of its label.",
  unlabelled: ({ traces, positives, negatives }) =>
    positives + negatives < traces &&
    `No AUROC covers the ${formatQuantity(traces - positives - negatives, "trace")} with no label that is known to be positive or negative.`,
  separable,
  "split pairs": ({ separation }) =>
    !!separation &&
    showsSplitPairs(separation.tfidf) &&
    `${ADVICE_ON_SPLIT_PAIRS} Words may still separate the classes.`,
  far: (set, { datasets }, at) => at > 0 && far(set, datasets[0]),
  copies: (_, { overlaps, sets }, at) => {
    const shared = (overlaps ?? []).filter(({ set }) => set === at);
    const places = shared.map(
      ({ otherSet, copies }) => `${formatQuantity(copies.length, "trace")} with ${sets[otherSet]}`,
    );
    return (
      places.length > 0 && `It shares ${list(places)}, near-duplicates included, so the sets are not independent tests.`
    );
  },
  "trained on": ({ trainedOn, traces }, { probe }) =>
    !!trainedOn &&
    (trainedOn === traces
      ? `${probe ?? ""} was trained on all of it, or on near-duplicates, so it cannot test that probe.`
      : `${probe ?? ""} was trained on ${formatCount(trainedOn)} of its ${formatQuantity(traces, "trace")}, or on near-duplicates. Its figures leave those out.`),
  probe: ({ auroc, test }) => auroc !== null && test?.verdict,
  terms: ({ withoutTerms, test }) => {
    if (!withoutTerms || !test) return false;
    const { changedTraces, change, changeInterval } = withoutTerms;
    if (changedTraces === 0)
      return "No tested trace has any of the terms, so the probe's AUROC there does not depend on them.";
    const effect = changeInterval[1] < 0 ? "falls" : changeInterval[0] > 0 ? "rises" : "does not change significantly";
    return (
      `With the terms removed from the ${formatCount(changedTraces)} of ${formatQuantity(test.traces, "tested trace")} that have any, ` +
      `the probe's AUROC ${effect}: ${formatFigure(withoutTerms.auroc)}, a change of ${formatEstimate({ auroc: change, interval: changeInterval })}.`
    );
  },
};

export function withFindings(audit: Figures): Audit {
  const findings = audit.datasets.flatMap((dataset, set) =>
    (Object.keys(RULES) as Finding["kind"][]).flatMap((kind) => {
      const message = RULES[kind](dataset, audit, set);
      return message ? [{ set, kind, message }] : [];
    }),
  );
  return { ...audit, findings };
}

export function formatMagnitude(magnitude: number | null): string {
  return formatFigure(magnitude, magnitude !== null && Math.abs(magnitude) < 0.1 ? 5 : 3);
}

function separable({ separation }: AuditedSet): string | false {
  const enough = SEPARATORS.flatMap((name) => {
    const { auroc = null, interval = null } = separation?.[name] ?? {};
    const separates = auroc !== null && interval && auroc >= SEPARATES_FROM && interval[0] > 0.5;
    return separates ? [`by ${SEPARATOR_TITLES[name]} alone, with AUROC ${formatEstimate({ auroc, interval })}`] : [];
  });
  return (
    enough.length > 0 &&
    `Its classes are separated ${enough.join(", and ")}. A probe's AUROC here shows nothing more unless it is higher.`
  );
}

function far(set: AuditedSet, reference: AuditedSet): string | false {
  const { tfidfSimilarity: similarity, expectedSimilarity: expected, activationCorrelation: correlation } = set;
  const times = set.magnitude !== null && reference.magnitude ? set.magnitude / reference.magnitude : 1;
  const [fit, referenceFit] = [set, reference].map((one) => one.fit?.explainedVariance ?? NaN);
  const lengths = [set, reference].map(({ medianCharacters }) => formatCount(Math.round(medianCharacters)));
  const signs = [
    similarity !== null &&
      expected !== null &&
      similarity < FAR.shareOfSimilarity * expected &&
      `its TF-IDF similarity is ${formatFigure(similarity)}, where the reference's own traces get ${formatFigure(expected)} under the same vocabulary`,
    correlation !== null &&
      correlation < FAR.correlation &&
      `its activation correlation is only ${formatFigure(correlation)}`,
    Math.max(times, 1 / times) > FAR.magnitudeTimes &&
      `its magnitude is ${formatMagnitude(set.magnitude)} against ${formatMagnitude(reference.magnitude)}, at median lengths of ${lengths.join(" and ")} characters`,
    referenceFit - fit > FAR.lossOfFit &&
      `the SAE explains ${formatPercent(fit)} of its variance against ${formatPercent(referenceFit)}`,
  ].filter((sign) => sign !== false);
  return signs.length > 0 && `It is far out of the reference's distribution: ${signs.join("; ")}.`;
}

function list(items: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}
