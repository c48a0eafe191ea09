/** The finished probes in a comparison. Each keeps its own hook, input and pooling. */
import type { Lens } from "../../lenses/lens";
import { type Dataset, type Entry, leaveOut } from "../../probes/dataset";
import type { Probe } from "../../probes/probe";
import { readProbe } from "../../probes/probe-file";
import { type GivenProbe, spaceAt } from "../../probes/training/compare";
import type { TaskContext } from "../../store/progress";
import type { Analyser, AnalyserHost, AnalyserOptions } from "../analyser";
import { runJob } from "../jobs/run-job";
import { loadSetup, type Setup } from "../setup";
import { describeCaveats } from "../wording";
import { finalScore } from "./evaluate";
import { movedTo, using } from "./layers";
import { readDataset, type ScoredReading } from "./read-dataset";

interface Tests {
  readonly environment: AnalyserOptions;
  readonly dataset: Dataset;
  readonly lenses: readonly Lens[];
}

/** A probe at its own hook, on a lens's model and adapters. */
async function buildLensOptions(reference: string, lens: Lens, environment: AnalyserOptions): Promise<AnalyserOptions> {
  const { hook, sae } = await readProbe(reference, undefined, lens.model.name);
  const moved = movedTo(lens, [hook]);
  return { ...environment, ...moved, sae: sae ?? moved.sae, probes: [reference] };
}

export async function loadOnLens(
  reference: string,
  lens: Lens,
  environment: AnalyserOptions,
  host: AnalyserHost,
): Promise<Setup> {
  return loadSetup(await buildLensOptions(reference, lens, environment), host);
}

/** Scores each set under each lens, without the traces that the probe was trained on. */
export async function testProbeFile(
  setup: Setup,
  { dataset, lenses, environment }: Tests,
  host: AnalyserHost,
  task: TaskContext,
): Promise<{ probe: GivenProbe } & Pick<Dataset, "leftOut" | "notes">> {
  const [probe] = setup.probes;
  const { name, weights, input, encoding } = probe;
  const { hook, sae } = setup.lens;
  const seen = await seenBy(probe, dataset, task);
  const unseen = { ...dataset, entries: dataset.entries.filter((entry) => !seen.has(entry)), leftOut: [], notes: [] };
  const byLens: Dataset<Entry & { score: number }>[] = [];
  for (const lens of unseen.entries.length > 0 ? lenses : []) {
    const options = await buildLensOptions(probe.path, lens, environment);
    byLens.push(await using(options, host, (analyser) => scoreAll(analyser, unseen, task)));
  }
  const tests = dataset.sets.flatMap((_, set) =>
    lenses.map((_, lens) =>
      (byLens.at(lens)?.entries ?? [])
        .filter((entry) => entry.set === set)
        .map(({ positive, group, score }) => ({ positive, group, score })),
    ),
  );
  const space = input === "features" ? [sae?.fingerprint, encoding].join() : spaceAt(hook.name);
  const leftOut = [
    ...leaveOut("trained on", [...seen], "it was trained on the same text, prompt or group, or on a near-duplicate."),
    ...(byLens.at(0)?.leftOut ?? []),
  ];
  return {
    probe: { name, hook: hook.name, space, weights, tests },
    leftOut: leftOut.map((part) => ({ ...part, message: `For ${name}, ${part.message}` })),
    notes: describeCaveats(probe).map((caveat) => `${name}: ${caveat}`),
  };
}

async function seenBy({ training }: Probe, { entries }: Dataset, task: TaskContext): Promise<Set<Entry>> {
  if (!training || entries.length === 0) return new Set();
  const traces = entries.map(({ trace }) => trace);
  const isSeen = await runJob("findSeenTraces", { sketches: training.sketches, traces }, task);
  return new Set(entries.filter((_, at) => isSeen[at]));
}

function scoreAll(analyser: Analyser, dataset: Dataset, task: TaskContext) {
  const { probes } = analyser;
  const take = (reading: ScoredReading) => ({ score: finalScore(reading) });
  return readDataset(analyser, dataset, { rule: probes[0], selectProbes: () => probes, take }, task);
}
