import type { Dataset, TraceSet, TrainingInput } from "../../probes/dataset";
import { buildLensKeys } from "../../probes/probe";
import { completeRecipe, listPoolings, type OpenRecipe, type Recipe } from "../../probes/recipe";
import { checkBackground } from "../../probes/training/background";
import { checkTrainable } from "../../probes/training/folds";
import type { Swept } from "../../probes/training/sweep";
import type { Sweep } from "../../protocol/report";
import { UsageError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { type AnalyserHost, type AnalyserOptions, pickEnvironment } from "../analyser";
import { runJob } from "../jobs/run-job";
import { describeRecipe, shortModelName } from "../wording";
import { addInputs, resolveLayers, loadSetupForLayers, movedTo, using, withoutInputs } from "./layers";
import { memoryGuard } from "./read-dataset";

export interface SweepOptions extends Pick<Recipe, "pooling" | "roles" | "seed"> {
  /** The blocks after which the model is read. By default, up to 12 that are evenly spaced. */
  readonly layers?: readonly number[];
  /** By default, the difference of means has the same pooling as the regression. */
  readonly differencePooling?: Recipe["pooling"];
}

/** A layer to train on. A probe that is trained with this is reported on as the sweep's `chosen` is. */
export interface LayerChoice {
  /** The lens at that layer. */
  readonly lens: AnalyserOptions;
  readonly dataset: Dataset<Swept>;
}

interface LayersInput extends OpenRecipe, Pick<SweepOptions, "layers" | "differencePooling"> {
  readonly purpose: TrainingInput["purpose"];
}

/** Each method's AUROC at each layer, from one pass of the model. It saves no probe, so it may lie inside a locked set. */
export async function sweepLayers(
  options: AnalyserOptions,
  sets: readonly TraceSet[],
  { layers: asked, pooling, differencePooling, roles, seed }: SweepOptions,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<Sweep> {
  const input = { layers: asked, pooling, differencePooling, roles, seed, purpose: "cross-validation" } as const;
  const { lens, dataset, layers, recipe } = await readLayers(options, sets, input, host, task);
  const own = differencePooling ? `; ${differencePooling} for the difference of means` : "";
  const setup = `${shortModelName(lens)}: ${describeRecipe({ ...recipe, method: undefined })}${own}`;
  const { model, adapters } = buildLensKeys(lens, "residual");
  const sweep = await runJob("sweepRecipe", { dataset, layers, recipe, differencePooling, setup }, task);
  return { ...sweep, lens: { model, adapters } };
}

/** Chooses among some layers as a sweep does, for one recipe. */
export async function chooseLayer(
  options: AnalyserOptions,
  sets: readonly TraceSet[],
  request: Omit<LayersInput, "differencePooling">,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<LayerChoice> {
  if (request.input === "features" || request.features || request.encoding)
    throw new UsageError("An SAE has one hook, so only a probe on activations can choose among layers.");
  const { lens, dataset, layers, recipe } = await readLayers(options, sets, request, host, task);
  const { input, entries } = await runJob("chooseInput", { dataset, recipe }, task);
  const among = layers.map(({ layer }) => layer).join(", ");
  const note = `The layer was chosen among ${among}. For the figures, each fold took the layer that the other folds chose.`;
  return {
    lens: { ...movedTo(lens, [layers[input].hook]), ...pickEnvironment(options) },
    dataset: { ...dataset, entries, notes: [...dataset.notes, note] },
  };
}

async function readLayers(
  options: AnalyserOptions,
  sets: readonly TraceSet[],
  input: LayersInput,
  host: AnalyserHost,
  task: TaskContext,
) {
  const { workspaceFolder } = options;
  const chosen = await runJob("datasetForTraining", { sets, workspaceFolder, purpose: input.purpose }, task);
  checkBackground(chosen);
  checkTrainable(chosen);
  const { lens } = await loadSetupForLayers(options, host);
  const recipe = completeRecipe({ ...input, pooling: listPoolings(input, lens, sets)[0] }, lens);
  const layers = resolveLayers(lens, input.layers);
  const hooks = layers.map(({ hook }) => hook);
  const reading = { recipe, secondPooling: input.differencePooling, keep: memoryGuard() };
  const dataset = await using({ ...movedTo(lens, hooks), ...pickEnvironment(options) }, host, (analyser) =>
    addInputs(analyser, withoutInputs(chosen), reading, task),
  );
  return { lens, dataset, layers, recipe };
}
