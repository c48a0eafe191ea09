/** The parts of a feature's page. Each is asked for alone, so that the quick ones wait for no other. */
import { URI } from "vscode-uri";
import { computeLogitEffects } from "../../../analysis/features/logit-effects";
import { computeFeatureProfile } from "../../../analysis/features/profile";
import { computeFeatureUsage } from "../../../analysis/features/usage";
import type { GetFeatureProfile, GetFeatureUsage, GetLogitEffects, LocatePassage } from "../../../protocol/features";
import { InputError } from "../../../store/errors";
import { span } from "../../../store/units";
import type { RequestHandlerFn } from "../context";
import { buildPageUri } from "../files/pages";

export const getFeatureProfile: RequestHandlerFn<typeof GetFeatureProfile> = async (context, { feature }, signal) => {
  const { analyser } = await context.lens.open();
  const profile = await computeFeatureProfile(analyser, feature, { signal });
  context.descriptions.lookUp(analyser.lens, [feature, ...profile.similar.map(({ index }) => index)]);
  return profile;
};

export const getLogitEffects: RequestHandlerFn<typeof GetLogitEffects> = async (context, { feature }, signal) => {
  const { lens } = (await context.lens.open()).analyser;
  return computeLogitEffects(lens, await context.features.getHead(lens), feature, { signal });
};

export const getFeatureUsage: RequestHandlerFn<typeof GetFeatureUsage> = (context, params, signal) =>
  context.features.use(params.dataset, params.reach, (set, analyser) => {
    context.blindReviews.noteListed(set.path);
    return computeFeatureUsage(analyser, set, params.feature, { signal });
  });

export const locatePassage: RequestHandlerFn<typeof LocatePassage> = async (
  { files },
  { dataset, id, turn, ...passage },
) => {
  const uri = buildPageUri(URI.parse(dataset).fsPath, id);
  const { trace, page } = await files.page(uri);
  if (turn >= trace.turns.length) throw new InputError("The trace has changed in its file. Open the page again.");
  return { uri, range: page.map.getRange(turn, span(passage.span.start, passage.span.end)) };
};
