import path from "node:path";
import type { Command } from "commander";
import { probeDetectors } from "../../../analysis/review/probe-detectors";
import type { Detector } from "../../../review/detector";
import { getReviewFolder, readSetup } from "../../../review/folder";
import { gather, type Gathered } from "../../../review/gather";
import { InputError, UsageError } from "../../../store/errors";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../../lens-options";
import { showProgress } from "../../terminal";
import { chosenTraces, type ChosenTraces, collect, type TraceOptions } from "../../trace-options";

export interface SourceOptions extends TraceOptions, LensOptions {
  readonly predictions?: string[];
  readonly raters?: string[];
  readonly outOfFold?: boolean;
}

export const commaSeparated = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean),
];

export function withSourceOptions(command: Command): Command {
  return withLensOptions(
    command
      .optionsGroup("Sources (a model is loaded only for --probe and --out-of-fold):")
      .option("--predictions <file>", "another detector's predictions (repeatable)", collect)
      .option("--raters <columns>", "the fields in which raters gave labels, separated by commas", commaSeparated)
      .option("--out-of-fold", "fit a probe to the file, and score each trace by a fit that never saw it"),
  );
}

/** The fields that the review began with need not be named again. Predictions are checked against all rows, whatever the limit. */
export async function reviewedTraces(file: string, options: TraceOptions): Promise<ChosenTraces> {
  return chosenTraces(file, { ...(await readSetup(getReviewFolder(file)))?.plan.fields, ...options, limit: undefined });
}

/** A source that cannot be used stops the command, as a ranking without it would pass for one with it. */
export async function gatherSources(file: string, options: SourceOptions): Promise<Gathered> {
  const traces = await reviewedTraces(file, options);
  const { predictions, raters, limit } = options;
  const only = Array.from(traces.headings(), ({ id }) => id).slice(0, limit);
  const gathered = await gather({ source: traces.source, index: traces.index, predictions, raters, only });
  if (gathered.refusals.length > 0) throw new InputError(gathered.refusals.join("\n"));
  return { ...gathered, detectors: [...gathered.detectors, ...(await askProbes(traces, options))] };
}

export async function askProbes(traces: ChosenTraces, options: SourceOptions): Promise<Detector[]> {
  const { probe, outOfFold, lens, model, sae, limit } = options;
  if (!probe && !outOfFold) {
    if (lens ?? model ?? sae) throw new UsageError("A lens has no say without --probe or --out-of-fold.");
    return [];
  }
  const { path: file } = traces.source;
  const set = { name: path.basename(file), path: file, traces: [...traces].slice(0, limit) };
  return withAnalyser(buildAnalyserOptions(options), (analyser) => {
    const input = { set, probes: probe ? analyser.probes : [], outOfFold, workspaceFolder: process.cwd() };
    return probeDetectors(analyser, input, { onProgress: showProgress });
  });
}
