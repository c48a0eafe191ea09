import type { Lens } from "../../lenses/lens";
import type { TraceSet, TrainingDataset } from "../../probes/dataset";
import { completeRecipe, type Recipe } from "../../probes/recipe";
import { notesOnGroups } from "../../probes/report/report";
import { type Condition, spaceAt } from "../../probes/training/compare";
import { checkTrainable } from "../../probes/training/folds";
import type { Comparison } from "../../protocol/report";
import { UsageError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { type AnalyserHost, type AnalyserOptions, pickEnvironment } from "../analyser";
import { runJob } from "../jobs/run-job";
import { loadSetup } from "../setup";
import { describeRecipe, shortModelName, shortName } from "../wording";
import { loadOnLens, testProbeFile } from "./compare-files";
import { addInputs, resolveLayers, loadSetupForLayers, movedTo, using, withoutInputs } from "./layers";
import { memoryGuard } from "./read-dataset";

export interface CompareOptions extends Pick<Recipe, "method" | "pooling" | "roles" | "seed"> {
  /** Of one base model, and at least one. The first gives the device, the precision, the workspace and the default hook. */
  readonly lenses: readonly AnalyserOptions[];
  /** A direction is fitted to each, at each layer of each lens. */
  readonly sets: readonly TraceSet[];
  /** Files or bundled names. */
  readonly probes?: readonly string[];
  readonly layers?: readonly number[];
}

/** Cosines and transfer AUROCs across probes, sets, layers and adapters. It saves no probe. */
export async function compareProbes(
  options: CompareOptions,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<Comparison> {
  const { sets, layers, probes: references = [], method, pooling, roles, seed } = options;
  const environment = pickEnvironment(options.lenses[0]);
  if (references.length + sets.length * options.lenses.length * (layers?.length ?? 1) < 2)
    throw new UsageError("There is nothing to compare. Give at least two probes, trace files, layers or lenses.");
  const chosen = await chooseTraces(options, task);
  const lenses = await loadLenses(options, host);
  const recipe = completeRecipe({ method, pooling, roles, seed }, lenses[0]);
  const places = layers ? resolveLayers(lenses[0], layers) : [{ hook: lenses[0].hook.name, layer: undefined }];
  // A probe of another model is refused before any trace is read.
  const setups = [];
  for (const reference of references) setups.push(await loadOnLens(reference, lenses[0], environment, host));

  const hooks = places.map(({ hook }) => hook);
  const input = { recipe, keep: memoryGuard() };
  let dataset = withoutInputs(chosen);
  for (const lens of sets.length > 0 ? lenses : [])
    dataset = await using({ ...movedTo(lens, hooks), ...environment }, host, (analyser) =>
      addInputs(analyser, dataset, input, task),
    );
  const tested = [];
  for (const setup of setups) tested.push(await testProbeFile(setup, { dataset, lenses, environment }, host, task));

  const columnName = (set: string, lens: Lens) => (lenses.length > 1 ? `${set} · ${adapterNames(lens)}` : set);
  const conditions = sets.flatMap(({ name }, set) =>
    lenses
      .flatMap((lens) => places.map((place) => ({ ...place, column: columnName(name, lens) })))
      .map(({ hook, layer, column }, view): Condition => ({
        name: layer === undefined ? column : `${column} · layer ${layer}`,
        hook,
        space: spaceAt(hook),
        set,
        view,
        isLocked: chosen.isLocked[set],
      })),
  );
  const columns = sets.flatMap(({ name }) => lenses.map((lens) => columnName(name, lens)));
  const probes = tested.map(({ probe }) => probe);
  const model = shortModelName(lenses.length > 1 ? { ...lenses[0], adapters: [] } : lenses[0]);
  return {
    setup: sets.length > 0 ? `${model}${layers ? "" : ` at ${hooks[0]}`}: ${describeRecipe(recipe)}` : model,
    sets: dataset.sets,
    maps: await runJob("compareRecipe", { dataset, conditions, probes, columns, recipe }, task),
    leftOut: [dataset, ...tested].flatMap(({ leftOut }) => leftOut),
    notes: [dataset, ...tested].flatMap(({ notes }) => notes),
  };
}

async function chooseTraces({ sets, lenses }: CompareOptions, task: TaskContext): Promise<TrainingDataset> {
  if (sets.length === 0) return { sets: [], entries: [], leftOut: [], notes: [], isLocked: [] };
  const { workspaceFolder } = lenses[0];
  const chosen = await runJob("datasetForTraining", { sets, workspaceFolder, purpose: "comparison" }, task);
  const notes = sets.flatMap(({ name }, set) => {
    const entries = chosen.entries.filter((entry) => entry.set === set);
    checkTrainable({ ...chosen, entries }, ` in ${name}`);
    return notesOnGroups(entries).map((note) => `${name}: ${note}`);
  });
  return { ...chosen, notes: [...notes, ...chosen.notes] };
}

async function loadLenses({ lenses: all, layers }: CompareOptions, host: AnalyserHost): Promise<Lens[]> {
  const lenses: Lens[] = [];
  for (const options of all) lenses.push((await (layers ? loadSetupForLayers : loadSetup)(options, host)).lens);
  const other = lenses.find(({ model }) => model.name !== lenses[0].model.name);
  if (other)
    throw new UsageError(
      `Directions can be compared only within one base model, and ${other.model.name} is not ${lenses[0].model.name}. ` +
        "Choose lenses that differ only in their adapters.",
    );
  return lenses;
}

function adapterNames({ adapters }: Lens): string {
  return adapters.map(({ name }) => shortName(name)).join(" + ") || "no adapter";
}
