/** The hover's account of a token's features, and of what each adds to the probe in view. */
import { summariseFeature } from "../features/summary";
import { isWordFeature } from "../features/word-marks";
import type { TraceAnalysis } from "../trace-analysis";
import { formatScore, showBriefly } from "../wording";
import type { Curve } from "../../probes/curve";
import { type Split, splitContribution, sumTerms } from "../../probes/explain/split";
import { HIGHLIGHT_FEATURE_COMMAND } from "../../protocol/lsp";
import type { FeatureSummary } from "../../protocol/reading";
import { formatQuantity, withScore, withSource } from "../../protocol/wording";
import { getFeatureActivation } from "../../readings/rows";
import { plain, table } from "./markdown";

export interface FeatureTableOptions {
  readonly curve?: Curve;
  readonly hasLinks: boolean;
  /** Called with the features that the table shows. */
  readonly onShown: (features: readonly number[]) => void;
}

/** The strongest features head the hover. Any others among the largest terms follow the probe's sum. */
const SHOWN = { strongest: 5, largestTerms: 5 };
const BAR_CELLS = 3;

/** Beside the chart on a laptop, a hover has room for nine rows, and for this much of a description in each. */
const LINE_CHARACTERS = 26;
const ON_TWO_LINES = 2;

export async function describeFeatures(
  analysis: TraceAnalysis,
  position: number,
  { curve, hasLinks, onShown }: FeatureTableOptions,
): Promise<{ table: string; details: string[] }> {
  const { rows, lens } = analysis;
  const row = rows[position];
  const split = curve && (await splitContribution(curve, lens, rows, position));
  const largest = split?.terms.filter(({ value }) => value !== 0).slice(0, SHOWN.largestTerms) ?? [];
  const strongest = chooseLeading(analysis, [...row.featureIndices]);
  const shown = [...new Set([...strongest, ...largest.map(({ feature }) => feature)])];
  if (shown.length === 0) return { table: "", details: [] };
  onShown(shown);

  const ifSplit = <Cell>(cell: Cell) => (split ? [cell] : []);
  const cells = shown.map((index, rank) => {
    const feature = summariseFeature(lens, index);
    const activation = getFeatureActivation(row, index);
    const score = withScore({ ...feature, description: "" });
    const room = (rank < ON_TWO_LINES ? 2 * LINE_CHARACTERS : LINE_CHARACTERS) - score.length;
    return [
      hasLinks ? linkFeature(feature) : `#${index}`,
      `${activation.toPrecision(3)}\u00A0${bar(activation / row.featureValues[0])}`,
      ...ifSplit(formatScore(split?.terms.find((term) => term.feature === index)?.value ?? 0)),
      plain(hasLinks ? showBriefly(feature.description, room) + score : withSource(feature)),
    ];
  });
  const hasDescriptions = shown.some((index) => lens.descriptions.of(index));
  const header = ["Feature", "Activation", ...ifSplit("Adds"), hasDescriptions ? "Description" : ""];
  const draw = (part: string[][]) => table(header, [":--", ":--", ...ifSplit("--:" as const), ":--"], part);
  const others = cells.slice(strongest.length);
  const notes = shown.flatMap((index) => {
    const note = lens.descriptions.of(index)?.note;
    return note ? [plain(`#${index}: ${showBriefly(note)}`)] : [];
  });
  const point = curve?.at(position);
  const sum =
    curve && point && split
      ? [`${plain(curve.probe.name)} ${formatScore(point.contribution)} = ${describeSum(split)}`]
      : [];
  return {
    table: draw(cells.slice(0, strongest.length)),
    details: [...sum, ...(others.length > 0 ? [draw(others)] : []), ...notes],
  };
}

/** Word features only restate the token, so the others come first. @param features Strongest first. */
function chooseLeading(analysis: TraceAnalysis, features: readonly number[]): number[] {
  const words = new Set(features.filter((feature) => isWordFeature(analysis, feature)));
  return [...features.filter((feature) => !words.has(feature)), ...words].slice(0, SHOWN.strongest);
}

/** Its tooltip has the whole description, and where that is from. */
function linkFeature(feature: FeatureSummary): string {
  const tooltip = [withSource(feature), "Click to highlight this feature"].filter(Boolean).join(" · ");
  const command = `command:${HIGHLIGHT_FEATURE_COMMAND}?%5B${feature.index}%5D`;
  return `[#${feature.index}](${command} "${plain(tooltip).replaceAll('"', '\\"')}")`;
}

function describeSum({ terms, error, baseline }: Split): string {
  const adding = terms.filter(({ value }) => value !== 0).length;
  return [
    `${formatQuantity(adding, "feature")} ${formatScore(sumTerms(terms))}`,
    error !== undefined && `the SAE's error ${formatScore(error)}`,
    baseline !== 0 && `biases ${formatScore(baseline)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function bar(share: number): string {
  return "▇".repeat(Math.max(1, Math.min(BAR_CELLS, Math.round(share * BAR_CELLS))));
}
