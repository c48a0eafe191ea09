import { stampSource } from "../../sources/source";
import { getDumpPooling } from "../../lenses/dump-lens";
import type { Lens } from "../../lenses/lens";
import type { Curve } from "../../probes/curve";
import type { TraceSet, TrainingInput } from "../../probes/dataset";
import { computeShifts } from "../../probes/encoding";
import { NegativesMeter } from "../../probes/explain/negatives";
import { WINDOW_TOKENS } from "../../probes/pooling";
import { bindProbe, buildLensKeys, type Probe } from "../../probes/probe";
import { PROBE_HEADER, type ProbeContent } from "../../probes/probe-file";
import { completeRecipe, type FullRecipe, inputWidth, listPoolings, type OpenRecipe } from "../../probes/recipe";
import { checkFields } from "../../probes/report/breakdown";
import { summariseReport } from "../../probes/report/summary";
import { collectSides } from "../../probes/sides";
import { checkBackground } from "../../probes/training/background";
import { FEWEST_BAND_CURVES } from "../../probes/training/band";
import { checkTrainable } from "../../probes/training/folds";
import type { CrossValidated, Trained, TrainInput } from "../../probes/training/train";
import type { Report } from "../../protocol/report";
import { Random } from "../../stats/random";
import { quantile, range, sorted } from "../../stats/summary";
import { InputError, UsageError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../analyser";
import { computeColourScale } from "../colour-scales";
import { TrainingTraces } from "../explain/training-traces";
import { type ChosenOn, textsBehind, UNTESTABLE, withoutTexts } from "../features/chosen-on";
import { runJob } from "../jobs/run-job";
import { describeSetup } from "../wording";
import { measureOpeningRecall } from "./opening";
import { measurer, memoryGuard, readDataset } from "./read-dataset";
import type { LayerChoice } from "./sweep";

export interface TrainOptions extends OpenRecipe {
  readonly name: string;
  readonly description?: string;
  /** Where to start looking for the `tracescope.json` that locks sets. */
  readonly workspaceFolder?: string;
  /** The fields to break the report down by. By default, those with a few values. */
  readonly by?: readonly string[];
  /** Where the lens's hook is the best of several on these traces. */
  readonly layerChoice?: LayerChoice;
  /** Reads some positives again, for the recall behind an innocent opening. */
  readonly triesOpening?: boolean;
}

interface ChosenOptions extends TrainOptions {
  /** What was looked at to choose the list of features. */
  readonly chosenOn?: ChosenOn;
}

interface Prepared {
  readonly request: TrainInput;
  /** Whether any traces are held out from the choice of features. */
  readonly isTestable: boolean;
  readonly negatives: NegativesMeter;
  readonly traces: TrainingTraces;
}

const LISTED_BY_HAND =
  "The features were given as a list. If they were chosen by looking at these traces, the figures are too high.";

/** This many held-out traces of each class are read again, for the band and the colour scale. */
const MOST_CURVES = { negatives: 300, positives: 30 };

/** A probe on all the traces, and the out-of-fold report on how it was made. Nothing is written. */
export async function trainProbe(
  analyser: Analyser,
  sets: readonly TraceSet[],
  options: TrainOptions,
  task: TaskContext = {},
): Promise<{ probe: ProbeContent; report: Report }> {
  return fitProbe(analyser, await prepare(analyser, sets, options, "probe", task), options, task);
}

/**
 * {@link trainProbe}, for features that may have been chosen by looking at traces. Those traces are left out. Where they
 * are all that there is, the probe is trained on them, and has no report: no fold is held out from the choice.
 */
export async function trainOnChosenFeatures(
  analyser: Analyser,
  sets: readonly TraceSet[],
  options: ChosenOptions,
  task: TaskContext = {},
): Promise<{ probe: ProbeContent; report?: Report }> {
  const input = await prepare(analyser, sets, options, "probe", task);
  const { probe, report } = await fitProbe(analyser, input, options, task);
  return input.isTestable ? { probe, report } : { probe: { ...probe, report: undefined, band: undefined } };
}

async function fitProbe(
  analyser: Analyser,
  { request, negatives, traces }: Prepared,
  options: TrainOptions,
  task: TaskContext,
) {
  const trained = await runJob("trainRecipe", request, task);
  const report = await addOpeningRecall(analyser, request, trained, options, task);
  const { name, description } = options;
  const { recipe, bias, training } = trained;
  const { input, pooling, roles, encoding } = recipe;
  const probe: ProbeContent = {
    ...PROBE_HEADER,
    name,
    description,
    ...buildLensKeys(analyser.lens, input),
    ...stampSource(analyser.source),
    input,
    encoding,
    pooling,
    roles,
    labels: collectSides(request.dataset.entries.map(({ trace }) => trace)),
    report: summariseReport(report, `${report.sets.join(", ")}, out of fold`),
    threshold: report.threshold,
    bias,
    ...getWeights(trained),
    negatives: negatives.summarise(trained),
    training,
  };
  await traces.keep(probe);
  // Pooled activations have no curves.
  if (getDumpPooling(analyser.lens)) return { probe, report };
  const { band, scale } = await traceHeldOut(
    analyser,
    bindProbe({ ...probe, path: name }, analyser.lens),
    request,
    trained,
    task,
  );
  const notes = band
    ? []
    : [`The probe has no band of held-out negatives, which needs ${FEWEST_BAND_CURVES} negatives.`];
  return { probe: { ...probe, band, scale }, report: { ...report, notes: [...report.notes, ...notes] } };
}

/** The report of {@link trainProbe} without a probe, and so allowed inside a locked set. */
export async function crossValidate(
  analyser: Analyser,
  sets: readonly TraceSet[],
  options: ChosenOptions,
  task: TaskContext = {},
): Promise<Report> {
  const { request } = await prepare(analyser, sets, options, "cross-validation", task);
  return addOpeningRecall(analyser, request, await runJob("crossValidateRecipe", request, task), options, task);
}

async function addOpeningRecall(
  analyser: Analyser,
  { dataset }: TrainInput,
  { report, recipe, heldOut }: CrossValidated,
  { triesOpening }: TrainOptions,
  task: TaskContext,
): Promise<Report> {
  if (!triesOpening) return report;
  const entries = dataset.entries.map((entry, at) => ({ ...entry, ...heldOut[at] }));
  const rule = { ...buildInputRule(recipe, analyser.lens), threshold: report.threshold };
  return { ...report, opening: await measureOpeningRecall(analyser, entries, rule, task) };
}

function buildInputRule(recipe: FullRecipe, lens: Lens) {
  return { ...recipe, width: inputWidth(recipe.input, lens), shifts: computeShifts(recipe, lens) };
}

/** Validates everything that it can before the first trace is read. */
async function prepare(
  analyser: Analyser,
  sets: readonly TraceSet[],
  options: ChosenOptions,
  purpose: TrainingInput["purpose"],
  task: TaskContext,
): Promise<Prepared> {
  const { lens } = analyser;
  const { name, by, workspaceFolder, chosenOn, layerChoice } = options;
  if (!name && purpose === "probe") throw new UsageError("Give the probe a name.");
  // A layer has been chosen under the first pooling, and the figures are those of that choice.
  const poolings = listPoolings(options, lens, sets).slice(0, layerChoice ? 1 : undefined);
  const recipes = poolings.map((pooling) => completeRecipe({ ...options, pooling }, lens));
  const rules = recipes.map((one) => buildInputRule(one, lens));
  const measurers = rules.map((rule) => measurer(rule, rule.seed));
  const [recipe] = recipes;
  const [negatives, traces] = [new NegativesMeter(rules[0], lens), new TrainingTraces(lens, recipe)];
  const alsoSeen = chosenOn && (await textsBehind(chosenOn, { workspaceFolder, trainedSets: sets }, task));
  const all = layerChoice?.dataset ?? (await runJob("datasetForTraining", { sets, workspaceFolder, purpose }, task));
  const unseen = alsoSeen ? await withoutTexts(all, alsoSeen, task) : all;
  if (!unseen && purpose !== "probe") throw new InputError(UNTESTABLE);
  const isUnexplained = Array.isArray(recipe.features) && !chosenOn;
  const chosen = unseen ?? all;
  checkBackground(chosen);
  checkTrainable(chosen);
  checkFields(sets, by);
  const keep = memoryGuard();
  const dataset = await readDataset(
    analyser,
    chosen,
    {
      rule: recipe,
      take: (reading, { positive, set, trace }) => {
        if (!positive) negatives.add(reading.rows);
        if (purpose === "probe") traces.add(sets[set], trace, reading.rows);
        const measures = measurers.map((measure) => measure(reading));
        for (const { input } of measures) keep(input);
        return { measures };
      },
    },
    task,
  );
  const request = {
    dataset: isUnexplained ? { ...dataset, notes: [...dataset.notes, LISTED_BY_HAND] } : dataset,
    variants: recipes.map((one) => ({ recipe: one, heading: { probe: name, setup: describeSetup(lens, one), by } })),
    alsoSeen,
  };
  return { request, negatives, traces, isTestable: unseen !== undefined };
}

/** A probe on features lists only those that it uses. */
function getWeights({
  weights,
  query,
  recipe: { input },
}: Trained): Pick<ProbeContent, "weights" | "query" | "window" | "features"> {
  const used = range(weights.length).filter((at) => input === "residual" || weights[at] !== 0 || query?.[at]);
  return {
    weights: used.map((at) => weights[at]),
    ...(input === "features" && { features: used }),
    ...(query && { query: used.map((at) => query[at]), window: WINDOW_TOKENS }),
  };
}

/** Draws the curves of some training traces, each with the probe as it is without that trace's fold. */
async function traceHeldOut(
  analyser: Analyser,
  probe: Probe,
  { dataset }: TrainInput,
  { recipe, heldOut }: Trained,
  task: TaskContext,
): Promise<Pick<ProbeContent, "band" | "scale">> {
  const all = new Random(recipe.seed).shuffled(
    dataset.entries.map((entry, at) => ({ ...entry, fit: heldOut[at].fit })),
  );
  const entries = [
    ...all.filter(({ positive }) => !positive).slice(0, MOST_CURVES.negatives),
    ...all.filter(({ positive }) => positive).slice(0, MOST_CURVES.positives),
  ];
  const summarise = (curve: Curve) => ({
    values: Float32Array.from(curve.points, ({ value }) => value),
    scale: computeColourScale(curve),
  });
  const { entries: traced } = await readDataset(
    analyser,
    { ...dataset, entries },
    {
      rule: recipe,
      selectProbes: ({ fit }) => [{ ...probe, ...fit, training: undefined }],
      take: ({ analysis }) => summarise(analysis.curves[0]),
    },
    task,
  );
  const negatives = traced.filter(({ positive }) => !positive).map(({ values }) => values);
  return {
    band: await runJob("computeBand", negatives, task),
    scale: quantile(sorted(traced.map(({ scale }) => scale)), 0.5),
  };
}
