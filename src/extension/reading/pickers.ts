import { commands } from "vscode";
import { ListFeatures } from "../../protocol/lsp";
import { withSource } from "../../protocol/wording";
import { type Action, separator, offer } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
import { browseForProbe, listFittingProbes } from "../lenses/probe-files";
import { probeAction } from "../lenses/probes";
import type { Services } from "../services";
import { listModelTints } from "./model-tints";

export async function featureActions(
  { server, readings }: Services,
  run: (index: number) => unknown,
): Promise<Action[]> {
  const features = await server.client.sendRequest(ListFeatures, { uri: readings.current?.uri.toString() });
  return features.flatMap((feature, at) => {
    const { index, peak } = feature;
    const action = {
      feature: index,
      label: inert(`#${index} ${withSource(feature)}`),
      description: peak && inert(peak),
      run: () => run(index),
    };
    const opensGroup = at === 0 || (!peak && features[at - 1].peak);
    return opensGroup ? [separator(peak ? "Features in this trace" : "Other features"), action] : [action];
  });
}

export function chooseHighlight(services: Services): Promise<void> {
  const { server, choices } = services;
  const addition: Action = { label: "$(add) Add a probe file…", run: () => browseForProbe(services) };
  const training: Action = {
    label: "$(mortar-board) Train a probe…",
    run: () => commands.executeCommand("tracescope.trainProbe"),
  };
  const { bySentence } = choices.view;
  const grain: Action = {
    label: bySentence ? "$(whole-word) Tint by token" : "$(word-wrap) Tint by sentence",
    description: bySentence ? undefined : "each by the mean of its tokens",
    run: () => choices.highlightSentences(!bySentence),
  };
  // The features come first, as asking for them loads the lens whose probes are listed.
  const actions = featureActions(services, (index) => choices.highlightFeature(index)).then(
    async (features): Promise<Action[]> => [
      separator("Probes"),
      ...(server.status.lens?.probes ?? []).map((probe) => probeAction(probe, (name) => choices.highlightProbe(name))),
      ...(await listFittingProbes(services)),
      ...(server.status.lens?.probes.length ? [grain] : []),
      addition,
      training,
      ...listModelTints(services),
      ...features,
    ],
  );
  return offer("Choose What to Highlight", "A probe, or a feature by its index or the words that it fires on", actions);
}

export function chooseChartedFeature(services: Services): Promise<void> {
  const actions = featureActions(services, (index) => services.choices.chartFeature(index));
  return offer("Add a Feature to the Chart", "A feature by its index or the words that it fires on", actions);
}
