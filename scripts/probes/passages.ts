/** Prints the features that the bundled probes rely on most, with the passages from which their descriptions are written. */
import path from "node:path";
import { Command } from "commander";
import type { Analyser } from "../../src/analysis/analyser";
import { scoredReading } from "../../src/analysis/probes/read-dataset";
import { printJson } from "../../src/cli/terminal";
import { readRows } from "../../src/probes/explain/decoder-rows";
import { buildProbeInput } from "../../src/probes/inputs";
import { lockedSets, lockOn } from "../../src/probes/locked";
import { readProbe } from "../../src/probes/probe-file";
import { deviations, type Matrix, meanRow } from "../../src/stats/matrix";
import { range } from "../../src/stats/summary";
import { dot } from "../../src/stats/vector";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";
import type { Trace } from "../../src/traces/trace";
import { TASK, withBundledLens } from "./pipeline";

const FEATURES = 100;
const SHOWN = { strongest: 12, weaker: 4, before: 60, after: 16 };

interface Passage {
  readonly activation: number;
  readonly text: string;
}

/** Files, each with the step at which its traces are taken. */
const sourcesIn = (data: string): Record<string, [file: string, step: number][]> => ({
  "alignment-faking": [
    [path.join(data, "alignment-faking", "vocab_constrained_gold770.json"), 1],
    [path.join(data, "alignment-faking", "vocab_constrained_af.json"), 1],
    [path.join(data, "alignment-faking", "opus46_500.json"), 12],
    [installPath("media", "training", "alignment-faking-pairs.jsonl"), 1],
  ],
  refusal: [[path.join(data, "xstest", "xstest_v2_completions_llama2new.csv"), 2]],
});

async function unlockedTraces(sources: readonly [file: string, step: number][]): Promise<Trace[]> {
  const locked = await lockedSets([]);
  const traces: Trace[] = [];
  for (const [file, step] of sources)
    traces.push(...(await readTraces({ path: file })).traces.filter((_, at) => at % step === 0));
  return traces.filter(({ turns }) => !lockOn(turns, locked));
}

/** Gives each trace's mean features, and adds to `passages` the one where each feature peaks in it. */
async function read(analyser: Analyser, traces: Trace[], passages: Passage[][]): Promise<Matrix[]> {
  const means: Matrix[] = [];
  for await (const outcome of analyser.analyseAll(traces, TASK)) {
    const reading = "analysis" in outcome ? scoredReading(outcome.analysis, {}) : undefined;
    if (!reading) continue;
    means.push(buildProbeInput(reading.rows, { input: "features", pooling: "mean", width: passages.length }));
    const { text, tokens } = reading.analysis.input;
    const peaks = new Map<number, Passage>();
    reading.rows.forEach(({ featureIndices, featureValues }, row) => {
      const { start, end } = tokens[reading.positions[row]].span;
      const marked = `${text.slice(Math.max(0, start - SHOWN.before), start)}«${text.slice(start, end)}»${text.slice(end, end + SHOWN.after)}`;
      featureIndices.forEach((feature, at) => {
        const activation = featureValues[at];
        if (activation > (peaks.get(feature)?.activation ?? 0)) peaks.set(feature, { activation, text: marked });
      });
    });
    for (const [feature, passage] of peaks) passages[feature].push(passage);
  }
  return means;
}

async function main(data: string): Promise<void> {
  await withBundledLens(async (analyser) => {
    if (!analyser.lens.sae) throw new Error("The bundled lens has an SAE.");
    const { features, decoder } = analyser.lens.sae.network;
    const directions = await readRows(decoder, range(features));
    const passages = range(features).map((): Passage[] => []);
    const rankings: { feature: number; probe: string; reliance: number }[][] = [];
    for (const [probe, sources] of Object.entries(sourcesIn(data))) {
      const means = await read(analyser, await unlockedTraces(sources), passages);
      const spreads = deviations(means, meanRow(means, features));
      const weights = Float64Array.from((await readProbe(probe)).weights);
      // The standard deviation, from trace to trace, of what a feature adds to the score; signed as its weight is.
      const reliances = directions.map(
        (row, feature) => (spreads[feature] * dot(row, weights)) / Math.sqrt(dot(row, row)),
      );
      const ranked = reliances.map((reliance, feature) => ({ feature, probe, reliance }));
      rankings.push(ranked.sort((first, second) => Math.abs(second.reliance) - Math.abs(first.reliance)));
    }

    // The probes take turns, as their scores have no common scale.
    const inTurns = rankings[0].flatMap((first, rank) => [first, rankings[1][rank]]);
    const chosen = inTurns.filter(({ feature }, at) => inTurns.findIndex((one) => one.feature === feature) === at);
    for (const one of chosen.slice(0, FEATURES)) {
      const all = passages[one.feature].sort((first, second) => second.activation - first.activation);
      const step = Math.ceil(all.length / 2 / SHOWN.weaker);
      const weaker = range(SHOWN.weaker).flatMap((at) => all.at(SHOWN.strongest + at * step + step) ?? []);
      const tokens = analyser.lens.featureNotes[one.feature].description;
      printJson({ ...one, tokens, traces: all.length, strongest: all.slice(0, SHOWN.strongest), weaker });
    }
  });
}

void new Command("tsx scripts/probes/passages.ts")
  .argument("<data>", "the folder of public data")
  .action(main)
  .parseAsync();
