/** Sentences that the editor and the terminal both show, so that they cannot drift apart. */
import { DEVICE_NAMES } from "../engine/devices";
import type { Backend } from "../engine/messages";
import type { Lens } from "../lenses/lens";
import type { Curve } from "../probes/curve";
import type { Probe } from "../probes/probe";
import { CONTROL_TITLES, METHOD_TITLES } from "../probes/report/wording";
import { wasTrainedOn } from "../probes/trained-on";
import type { Method } from "../protocol/report";
import { formatRate } from "../protocol/rates";
import { formatPercentile, formatQuantity, showOnOneLine } from "../protocol/wording";
import type { Fit } from "../sae/fit";
import type { Trace, Turn } from "../traces/trace";

const CONTROL_NAMES: Partial<Record<string, string>> = CONTROL_TITLES;

/** With its sign, and with digits enough that a small number does not read as zero. */
export function formatScore(score: number): string {
  const size = Math.abs(score);
  const digits =
    size === 0 || size >= 0.1 ? size.toFixed(2) : size >= 1e-3 ? size.toPrecision(2) : size.toExponential(1);
  return (score < 0 ? "−" : score > 0 ? "+" : "") + digits;
}

export function describeVerdict(curve: Curve): string {
  const threshold = curve.score === null ? "" : ` (threshold ${formatScore(curve.probe.threshold)})`;
  return describeScore(curve, ", percentile ") + threshold;
}

/** Short enough to leave the probe's AUROC in sight, in the line above a trace. */
export function describeVerdictBriefly(curve: Curve): string {
  return describeScore(curve, " p");
}

function describeScore({ score, percentile, isFlagged }: Curve, beforePercentile: string): string {
  if (score === null) return "no score";
  const place = percentile === null ? "" : beforePercentile + formatPercentile(percentile);
  return `${formatScore(score)}${place}, ${isFlagged ? "flagged" : "not flagged"}`;
}

export function describeAuroc({ report, isTransfer, untested }: Probe): string {
  if (untested) return "untested";
  if (isTransfer) return "a transfer from other adapters";
  return report ? `held-out AUROC ${report.auroc.toFixed(2)}` : "no held-out result";
}

export function describeEvidence(probe: Probe): string {
  return [...describeCaveats(probe), describeReport(probe), ...describeCalibration(probe)].join(" ");
}

function describeCalibration({ calibration }: Probe): string[] {
  if (!calibration) return [];
  const { traces, dataset } = calibration;
  return [
    `Calibrated on ${formatQuantity(traces, "ordinary trace")} of ${dataset}: it flags ${formatRate(calibration)}.`,
  ];
}

/** What is uncertain about running a probe on the lens that it is bound to. */
export function describeCaveats({ isTransfer, input, sae, fingerprints }: Probe): string[] {
  const transfer = "A transfer: the probe was trained under other adapters than this lens has, and may not hold here.";
  const isUnchecked = input === "features" && !sae && !fingerprints?.sae;
  const unchecked = "The probe names no SAE, so it cannot be checked that these are the features that it was made for.";
  return [...(isTransfer ? [transfer] : []), ...(isUnchecked ? [unchecked] : [])];
}

type Described = Pick<Probe, "input" | "pooling" | "roles" | "encoding"> & { readonly method?: Method };

export function describeRecipe({ method, input, encoding, pooling, roles }: Described): string {
  const inputs = input === "residual" ? "activations" : encoding ? "features as relu(pre − threshold)" : "features";
  return `${method ? `${METHOD_TITLES[method]} on ` : ""}${inputs}, ${pooling} pooling${roles ? ` over ${roles.join(", ")}` : ""}`;
}

export function describeSetup(lens: Lens, recipe: Described): string {
  return `${shortModelName(lens)} at ${lens.hook.name}: ${describeRecipe(recipe)}`;
}

/** Undefined for a trace that the probe has not seen, and for a probe that does not say what it has seen. */
export function describeTraining({ name, training }: Probe, turns: readonly Turn[]): string | undefined {
  if (!training || !wasTrainedOn(training.sketches, turns)) return undefined;
  return `${name} was trained on this trace, its prompt or a near-duplicate, so its score here is no evidence that it works.`;
}

function describeReport({ report, untested }: Probe): string {
  if (untested) return "Untested: this is a direction from a few examples. Train a probe to learn whether it holds.";
  if (!report) return "The probe's file holds no held-out result, so nothing is known of how well it works.";
  const [low, high] = report.interval.map((bound) => bound.toFixed(2));
  const controls = Object.entries(report.controls).map(
    ([name, { auroc }]) => `${CONTROL_NAMES[name] ?? name} ${auroc.toFixed(2)}`,
  );
  const beside = controls.length > 0 ? ` Controls: ${controls.join(", ")}.` : "";
  return `Held-out AUROC ${report.auroc.toFixed(2)} (95 % interval ${low} to ${high}) on ${report.dataset}.${beside}${report.verdict ? ` ${report.verdict}` : ""}`;
}

/** The last part of an id or a path. */
export function shortName(name: string): string {
  return name.replace(/.*[/\\]/, "");
}

export function shortModelName({ model, adapters }: Lens): string {
  return [model, ...adapters].map(({ name }) => shortName(name)).join(" + ");
}

export function describeReader(lens: Lens): string {
  return `${shortModelName(lens)} only reads the trace. If another model wrote it, these are not that model's activations.`;
}

/** A trace's label, and how it was steered or graded where its row says so. */
export function describeLabel({ label, fields = {} }: Trace): string | undefined {
  const { steering, strength } = fields;
  if ("sample" in fields && "epoch" in fields)
    return [label ?? [], describeGrades(fields)].flat().join(" · ") || undefined;
  if (typeof steering !== "string" || typeof strength !== "number") return label?.toString();
  const how = `steered by ${steering} at ${formatScore(strength)}, highlighted without steering`;
  return label === null || label === "steered" ? how : `${String(label)} · ${how}`;
}

/** The grades and the target of an Inspect sample. */
function describeGrades(fields: NonNullable<Trace["fields"]>): string[] {
  return Object.entries(fields)
    .filter(([name, value]) => /^(target|scores)(\.|$)/.test(name) && String(value).trim() !== "")
    .slice(0, MOST_GRADES)
    .map(([name, value]) => `${name.replace(/^scores\./, "")}: ${showBriefly(String(value).trim(), GRADE_CHARACTERS)}`);
}

export function describeBackend({ device, weights }: Backend): string {
  return weights === "converted" ? DEVICE_NAMES[device] : `${DEVICE_NAMES[device]} with ${weights} weights`;
}

export function describeFit({ l0, explainedVariance }: Fit): string {
  if (l0 === null || explainedVariance === null) return "too few scored tokens to measure the SAE's fit";
  return `the SAE explains ${Math.round(100 * explainedVariance)} % of the variance with ${l0.toFixed(1)} features a token`;
}

const BRIEF_CHARACTERS = 100;
const [MOST_GRADES, GRADE_CHARACTERS] = [5, 40];

export function showBriefly(text: string, most = BRIEF_CHARACTERS): string {
  const characters = Array.from(showOnOneLine(text));
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}
