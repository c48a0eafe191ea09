/** Reading several layers of a lens in one pass of its model. */
import { isDumpLens } from "../../lenses/dump-lens";
import type { Lens } from "../../lenses/lens";
import { hookName } from "../../models/hook";
import type { Dataset } from "../../probes/dataset";
import { buildProbeInput } from "../../probes/inputs";
import { checkPooledRule } from "../../probes/probe";
import type { Pooling } from "../../probes/probe-file";
import { areIndices, type FullRecipe } from "../../probes/recipe";
import type { Viewed } from "../../probes/training/sweep";
import type { Matrix } from "../../stats/matrix";
import { range } from "../../stats/summary";
import { UsageError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { getDump } from "../../traces/dumps/dump";
import { Analyser, type AnalyserHost, type AnalyserOptions } from "../analyser";
import { loadSetup, type Setup } from "../setup";
import { readDataset, type ScoredReading, scoredReading } from "./read-dataset";

/** Each layer has its own fits, so a deep model is sampled unless its layers are named. */
const MOST_DEFAULT_LAYERS = 12;

/** Where layers are named, a model needs no hook. */
export function loadSetupForLayers(options: AnalyserOptions, host: AnalyserHost): Promise<Setup> {
  const isBare = !options.lens && !options.sae && !options.probes && (options.model ?? options.adapters);
  const anyHook = isBare && !host.firstTraces?.some(getDump) ? hookName(0, "output") : undefined;
  return loadSetup({ ...options, hook: options.hook ?? anyHook }, host);
}

/** The residual stream after each of some blocks, in ascending order. By default, a dump's own, or else blocks evenly spaced from the first to the last. */
export function resolveLayers(lens: Lens, asked: readonly number[] | undefined) {
  const { name, blocks } = lens.model;
  if (asked && !areIndices(asked, blocks))
    throw new UsageError(`Name distinct layers from 0 to ${blocks - 1}: ${name} has ${blocks} blocks.`);
  const count = Math.min(blocks, MOST_DEFAULT_LAYERS);
  const spaced = range(count).map((at) => Math.round((at * (blocks - 1)) / Math.max(1, count - 1)));
  const held = isDumpLens(lens) ? lens.dump.hooks.map((hook) => hook.name) : undefined;
  const layers = asked ?? (held ? range(blocks).filter((layer) => held.includes(hookName(layer, "output"))) : spaced);
  if (layers.length === 0)
    throw new UsageError(
      `A layer is a block's output, and the dump holds none. Train on one of its hooks with --hook.`,
    );
  return layers.toSorted((a, b) => a - b).map((layer) => ({ layer, hook: hookName(layer, "output") }));
}

/**
 * A lens's model and adapters, at another hook. At its own hook it keeps its SAE, and so the readings that it has
 * cached.
 */
export function movedTo({ model, adapters, hook, sae }: Lens, hooks: readonly string[]): AnalyserOptions {
  return {
    model: model.name,
    adapters: adapters.map(({ name }) => name),
    hook: hooks[0],
    otherHooks: hooks.slice(1),
    skipsCache: hooks.length > 1,
    sae: hooks.length === 1 && hooks[0] === hook.name ? sae?.name : undefined,
  };
}

export async function using<Result>(
  options: AnalyserOptions,
  host: AnalyserHost,
  work: (analyser: Analyser) => Promise<Result>,
): Promise<Result> {
  const analyser = await Analyser.open(options, host);
  try {
    return await work(analyser);
  } finally {
    analyser.dispose();
  }
}

export function withoutInputs(dataset: Dataset): Dataset<Viewed> {
  return { ...dataset, entries: dataset.entries.map((entry) => ({ ...entry, inputs: [] })) };
}

/** Adds each trace's input at each of the analyser's hooks to those that it has, and again under any second pooling. */
export function addInputs(
  analyser: Analyser,
  dataset: Dataset<Viewed>,
  { recipe, secondPooling, keep }: { recipe: FullRecipe; secondPooling?: Pooling; keep: (input: Matrix) => Matrix },
  task: TaskContext,
): Promise<Dataset<Viewed>> {
  const hooks = [analyser.lens.hook, ...analyser.lens.otherHooks];
  const poolings = [recipe.pooling, secondPooling ?? []].flat();
  for (const pooling of poolings) checkPooledRule(analyser.lens, { ...recipe, pooling });
  const take = ({ analysis }: ScoredReading, { inputs }: Viewed) => {
    const readings = hooks.flatMap((_, hookIndex) => scoredReading(analysis, recipe, hookIndex) ?? []);
    if (readings.length < hooks.length) return undefined;
    const added = poolings.flatMap((pooling) =>
      hooks.map(({ width }, hookIndex) =>
        keep(buildProbeInput(readings[hookIndex], { ...recipe, pooling, width, hookIndex })),
      ),
    );
    return { inputs: [...inputs, ...added] };
  };
  return readDataset(analyser, dataset, { rule: recipe, take }, task);
}
