import { addBrokenRowsNote } from "../../analysis/broken-rows";
import { askAboutEach, describeFeatures, planDescribing } from "../../analysis/descriptions/describe";
import { GeneratedDescriptions } from "../../analysis/descriptions/generated";
import { rateDescription } from "../../analysis/descriptions/questions";
import { readDescriptions } from "../../analysis/descriptions/sources";
import { requireSae } from "../../analysis/features/index-features";
import { runJob } from "../../analysis/jobs/run-job";
import { listAnswerCaveats } from "../../ask/remarks";
import type { Lens } from "../../lenses/lens";
import { FEWEST_FIRING_GROUPS, measureSelectivity } from "../../probes/training/selection";
import { formatQuantity } from "../../protocol/wording";
import { isWritten } from "../../sae/descriptions/descriptions";
import { sparseRow } from "../../stats/matrix";
import { InputError, LockedError } from "../../store/errors";
import { defineOperation } from "../operation";
import { readPeaks } from "../rank-features/rank";
import { describeRequests, withAsker, withoutLockedCopies } from "../shared/describing";
import { type RatedFeature, type SelectResult, spec } from "./spec";
import { view } from "./view";

/** Nearer to 4 than to 3, of 5. */
const LEAST_RATING = 3.5;

export const selectFeatures = defineOperation(spec, view, async (session, input, task): Promise<SelectResult> => {
  const { about, dryRun: isDryRun = false } = input;
  const workspaceFolder = session.requireWorkspaceFolder();
  const [whole] = await session.openSets([input.file], input, task);
  const set = await withoutLockedCopies(whole, session, task);
  if (set.lockedSet)
    throw new LockedError(
      `${set.name} is the locked set ${set.lockedSet}, which is for evaluation only. Selecting features is a part of training, so select them on other traces.`,
    );
  const dataset = await runJob("datasetForTraining", { sets: [whole], workspaceFolder, purpose: "ranking" }, task);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { lens } = analyser;
  const sae = requireSae(lens);

  return withAsker(session, input, task, async (asker) => {
    const { entries, leftOut } = await readPeaks(analyser, whole, dataset, task);
    const examples = entries.map(({ peaks, positive, group }) => ({
      input: sparseRow(sae.network.features, peaks.features, peaks.activations),
      ...{ positive, group },
    }));
    const candidates = measureSelectivity(examples)
      .filter(({ selectivity }) => selectivity > 0)
      .sort((a, b) => b.selectivity - a.selectivity)
      .slice(0, input.candidates || Infinity);
    if (candidates.length === 0)
      throw new InputError(
        `No feature fires in ${FEWEST_FIRING_GROUPS} groups of traces and more on the positives, so there is none to rate. Use more traces.`,
      );

    const undescribed = candidates.map(({ index }) => index).filter((index) => !findDescription(lens, index));
    const job = { features: undescribed, set, store: await GeneratedDescriptions.open(workspaceFolder, sae), asker };
    const plan = await planDescribing(analyser, job, task);
    const requests = plan.requests + candidates.length;
    const heading = {
      about,
      model: asker.model.name,
      requests,
      isDryRun,
      sets: [set.name],
      candidates: candidates.length,
      leftOut,
    };
    if (isDryRun) return { ...heading, features: [], list: "", rejected: [], failed: [], notes: dataset.notes };
    const describing = plan.due.length > 0 ? `, and describing ${plan.due.length} of them first,` : "";
    task.onInfo(
      `Rating ${formatQuantity(candidates.length, "feature")}${describing} takes ${describeRequests(heading)}.`,
    );

    const described = await describeFeatures(plan, job, task);
    await readDescriptions(lens, workspaceFolder);
    const due = candidates.flatMap((candidate) => {
      const found = findDescription(lens, candidate.index);
      return found ? { ...candidate, description: found.text, source: found.source, score: found.score } : [];
    });
    const title = `Rating ${formatQuantity(due.length, "feature")}`;
    const { results, failed } = await askAboutEach(title, due, asker, task, (own, { description }) =>
      rateDescription(own, description, about),
    );
    // Of two with the same rating, the more selective stays ahead.
    const rated = due
      .flatMap((feature): RatedFeature | [] => {
        const { rating } = results.get(feature.index) ?? {};
        return rating === undefined ? [] : { ...feature, rating };
      })
      .sort((a, b) => b.rating - a.rating);
    const features = rated.filter(({ rating }) => rating >= LEAST_RATING).slice(0, input.top || Infinity);
    const answers = [...results.values()].map(({ answer }) => answer);
    const result = {
      ...heading,
      features,
      list: features.map(({ index }) => index).join(),
      rejected: rated.slice(features.length),
      failed: [...described.failed, ...failed],
      notes: [...dataset.notes, ...described.notes, ...listAnswerCaveats("In rating, the model", answers)],
    };
    return addBrokenRowsNote(result, [whole]);
  });
});

/** One that was written from a locked set's passages would let that set steer the selection. */
function findDescription({ descriptions }: Lens, feature: number) {
  return descriptions.all(feature).find((description) => isWritten(description) && !description.lockedSet);
}
