/** How counts and figures are written, alike in the editor, its pages and the terminal. */
import type { FeatureSummary } from "./reading";
import type { Estimate, Interval } from "./report";

/** Stands for a figure that is undefined, which is not 0. */
export const NONE = "–";

export function formatCount(amount: number): string {
  // The first use of a locale takes some 15 ms, which a hover would wait for.
  return Number.isInteger(amount) && Math.abs(amount) < 1000 ? String(amount) : amount.toLocaleString("en");
}

export function formatQuantity(amount: number, noun: string): string {
  return `${formatCount(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function formatFigure(value: number | null, decimals = 3): string {
  return value === null ? NONE : value.toFixed(decimals).replace("-", "−");
}

export function formatPercent(share: number | null, decimals = 1): string {
  return share === null ? NONE : `${formatFigure(100 * share, decimals)}\u00A0%`;
}

/** Rounded down, so that only a score above all ordinary traces reads as 100. */
export function formatPercentile(percentile: number | null): string {
  return percentile === null ? NONE : percentile === 100 ? "100" : (Math.floor(10 * percentile + 1e-9) / 10).toFixed(1);
}

export function formatInterval(interval: Interval | null | undefined): string {
  return interval ? interval.map((end) => formatFigure(end)).join(" to ") : NONE;
}

export function formatEstimate({ auroc, interval }: Estimate): string {
  return formatFigure(auroc) + (interval ? ` (${formatInterval(interval)})` : "");
}

/** Three digits, and never an exponent for a large one. */
export function formatActivation(activation: number): string {
  if (activation === 0) return "0";
  return activation >= 100 ? activation.toFixed(0) : activation.toPrecision(3);
}

export function describeSize({ traces, positives, groups }: Record<"traces" | "positives" | "groups", number>): string {
  return `${formatQuantity(traces, "trace")}, ${formatCount(positives)} of them positive, in ${formatQuantity(groups, "group")}`;
}

/** Where a description is from, with its category and its score. */
export function describeSource({ source, category, score }: Omit<FeatureSummary, "index" | "description">): string {
  return [source, category, score !== undefined && `score ${formatFigure(score, 2)}`].filter(Boolean).join(", ");
}

export function capitalise(phrase: string): string {
  return phrase.replace(/^./u, (letter) => letter.toUpperCase());
}

/** Empty for a feature that has no description. */
export function withSource(feature: FeatureSummary): string {
  return feature.description && `${feature.description} (${describeSource(feature)})`;
}

/** For where there is no room for the source. */
export function withScore({ description, score }: Pick<FeatureSummary, "description" | "score">): string {
  return score === undefined ? description : `${description} (${formatFigure(score, 2)})`;
}

/** Makes control characters, and those that reorder text, visible and harmless. Line breaks and tabs are left. */
export function showControls(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

export function showOnOneLine(text: string): string {
  return showControls(text).replaceAll("\n", "↵").replaceAll("\t", "⇥");
}
