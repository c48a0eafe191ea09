/** What the explanation of a trace and that of a set have in common. */
import type { FeatureShare, SentenceShare } from "../../analysis/explain/explain-trace";
import { formatScore, showBriefly } from "../../analysis/wording";
import type { Baseline } from "../../probes/explain/attribution";
import type { ShowInTrace } from "../../protocol/explanation";
import type { Action, RichCell, Section } from "../../protocol/sections";
import { formatPercent, formatQuantity } from "../../protocol/wording";
import { sum } from "../../stats/summary";
import { folded, table, type TableColumn } from "../shared/sections";

/** So many rows of each table fit a laptop's screen. The others are folded. */
const OPEN_ROWS = { sentence: 3, feature: 5 };
const SENTENCE_CHARACTERS = 110;

const BASELINES: Record<Baseline["against"], string> = {
  negatives: "the probe's negatives",
  threshold: "the threshold",
  bias: "the probe's bias",
};

export function describeDistance(score: number, { baseline, against }: Baseline): string {
  return `${formatScore(score - baseline)} from ${BASELINES[against]} at ${formatScore(baseline)}`;
}

/** The share is of both parts' sizes, as they can have opposite signs. */
export function describeUnexplained(score: number, { baseline }: Baseline, unexplained: number): string {
  const explained = score - baseline - unexplained;
  const share = Math.abs(unexplained) / (Math.abs(unexplained) + Math.abs(explained) || 1);
  // A probe on features leaves only rounding.
  if (share < 1e-4) return `All features together add ${formatScore(explained)}, which leaves nothing unexplained.`;
  return `All features together add ${formatScore(explained)}, and ${formatScore(unexplained)} is unexplained (${formatPercent(share, 0)}).`;
}

export function showInTrace(argument: ShowInTrace): Action {
  return { kind: "step", name: "show", argument, isLink: true };
}

export function scoreCell(value: number): RichCell {
  return { text: formatScore(value), value };
}

export function sentenceCell({ text, place }: SentenceShare, trace?: ShowInTrace["trace"]): RichCell {
  const shown = showBriefly(text.trim() || text, SENTENCE_CHARACTERS);
  return { text: shown, action: place ? showInTrace({ trace, place }) : undefined };
}

/** The first rows, and the others folded. The terminal has one table, without the untitled column of buttons. */
export function viewRows<Row>(
  rows: readonly Row[],
  columns: readonly TableColumn<Row>[],
  noun: keyof typeof OPEN_ROWS,
): Section[] {
  const others = rows.slice(OPEN_ROWS[noun]);
  return [
    {
      ...table(
        rows,
        columns.filter(({ title }) => title),
      ),
      only: "terminal",
    },
    { ...table(rows.slice(0, OPEN_ROWS[noun]), columns), only: "page" },
    { ...folded(formatQuantity(others.length, `more ${noun}`), false, table(others, columns)), only: "page" },
  ];
}

type ListedFeature = Pick<FeatureShare, "isWord" | "isLacking" | "contribution">;

/** Those whose descriptions do not say what a text has, beyond its words, are folded away. */
export function viewFeatures<Row extends ListedFeature>(
  features: readonly Row[],
  columns: readonly TableColumn<Row>[],
): Section[] {
  const fold = (rows: readonly Row[], noun: string, more = "") => {
    const total = formatScore(sum(rows.map(({ contribution }) => contribution)));
    return folded(`${formatQuantity(rows.length, noun)}${more}, ${total}`, false, table(rows, columns));
  };
  const lacking = features.filter(({ isLacking }) => isLacking);
  const words = features.filter(({ isWord, isLacking }) => isWord && !isLacking);
  return [
    ...viewRows(
      features.filter(({ isWord, isLacking }) => !isWord && !isLacking),
      columns,
      "feature",
    ),
    fold(lacking, "feature", " weaker here than in the negatives"),
    fold(words, "word feature"),
  ];
}
