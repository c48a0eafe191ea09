/** The hover's account of a token's features, and of what each adds to the probe in view. */
import { summariseFeature } from "../../../analysis/features/summary";
import type { TraceAnalysis } from "../../../analysis/trace-analysis";
import { formatScore, showBriefly } from "../../../analysis/wording";
import type { Curve } from "../../../probes/curve";
import { type Split, splitContribution, sumTerms } from "../../../probes/explain/split";
import { HIGHLIGHT_FEATURE_COMMAND } from "../../../protocol/lsp";
import { counted, withSource } from "../../../protocol/wording";
import { getFeatureActivation } from "../../../readings/rows";
import { plain, table } from "./markdown";

export interface FeatureTableOptions {
  readonly curve?: Curve;
  readonly hasLinks: boolean;
  /** Told which features the table has. */
  readonly onShown: (features: readonly number[]) => void;
}

const SHOWN = { strongest: 5, besideTerms: 2, largestTerms: 5 };
const BAR_CELLS = 4;

export async function describeFeatures(
  { rows, lens }: TraceAnalysis,
  position: number,
  { curve, hasLinks, onShown }: FeatureTableOptions,
): Promise<string> {
  const row = rows[position];
  const split = curve && (await splitContribution(curve, lens, rows, position));
  const largest = split?.terms.filter(({ value }) => value !== 0).slice(0, SHOWN.largestTerms) ?? [];
  const strongest = row.featureIndices.subarray(0, Math.max(SHOWN.besideTerms, SHOWN.strongest - largest.length));
  const shown = [...new Set([...largest.map(({ feature }) => feature), ...strongest])];
  if (shown.length === 0) return "";
  onShown(shown);

  const linked = (text: string, index: number) =>
    hasLinks ? `[${text}](command:${HIGHLIGHT_FEATURE_COMMAND}?%5B${index}%5D "Highlight this feature")` : text;
  const ifSplit = <Cell>(cell: Cell) => (split ? [cell] : []);
  const cells = shown.map((index) => [
    linked(`#${index}`, index),
    getFeatureActivation(row, index).toPrecision(3),
    linked(bar(getFeatureActivation(row, index) / row.featureValues[0]), index),
    ...ifSplit(formatScore(split?.terms.find(({ feature }) => feature === index)?.value ?? 0)),
    plain(withSource(summariseFeature(lens, index))),
  ]);
  const header = [
    "Feature",
    "Activation",
    "",
    ...ifSplit("Adds"),
    shown.some((index) => lens.descriptions.of(index)) ? "Description" : "",
  ];
  const notes = shown.flatMap((index) => {
    const note = lens.descriptions.of(index)?.note;
    return note ? [plain(`#${index}: ${showBriefly(note)}`)] : [];
  });
  const features = [table(header, [":--", "--:", ":--", ...ifSplit("--:" as const), ":--"], cells), ...notes].join(
    "\n\n",
  );
  const point = curve?.at(position);
  if (!curve || !point || !split) return features;
  // A hover is not tall, so the sum goes first.
  return `${plain(curve.probe.name)} ${formatScore(point.contribution)} = ${describeSum(split)}\n\n${features}`;
}

function describeSum({ terms, error, baseline }: Split): string {
  const adding = terms.filter(({ value }) => value !== 0).length;
  return [
    `${counted(adding, "feature")} ${formatScore(sumTerms(terms))}`,
    error !== undefined && `the SAE's error ${formatScore(error)}`,
    baseline !== 0 && `biases ${formatScore(baseline)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function bar(share: number): string {
  return "▇".repeat(Math.max(1, Math.min(BAR_CELLS, Math.round(share * BAR_CELLS))));
}
