/** Naming features and importing their descriptions, from the extension and by standard LSP's rename. */
import type { Range, WorkspaceEdit } from "vscode-languageserver-types";
import { importDescriptions as importInto } from "../../../analysis/descriptions/import";
import { nameFeature } from "../../../analysis/descriptions/sources";
import { checkFeature, requireSae } from "../../../analysis/features/index-features";
import { showBriefly } from "../../../analysis/wording";
import type { GetFeatureName, ImportDescriptions, SetFeatureName } from "../../../protocol/descriptions";
import type { AtPosition, Position } from "../../../protocol/reading";
import { describeSource } from "../../../protocol/wording";
import { InputError } from "../../../store/errors";
import type { Context, Handler, RequestHandlerFn } from "../context";
import { featuresAt } from "../features/at-token";

export const getFeatureName: RequestHandlerFn<typeof GetFeatureName> = async (context, asked) => {
  requireFolder(context);
  const feature = "feature" in asked ? asked.feature : (await featureAt(context, asked.uri, asked.position)).feature;
  const { lens } = (await context.lens.open()).analyser;
  checkFeature(lens, feature);
  const all = lens.descriptions.all(feature);
  const [own, other] = [all.find(({ kind }) => kind === "user"), all.find(({ kind }) => kind !== "user")];
  const described = other ? `${showBriefly(other.text)} (${showBriefly(describeSource(other))})` : "";
  return { sae: requireSae(lens).fingerprint, feature, name: own?.text ?? "", note: own?.note, described };
};

export const setFeatureName: RequestHandlerFn<typeof SetFeatureName> = async (context, naming) => {
  const sae = requireSae((await context.lens.open()).analyser.lens);
  if (sae.fingerprint !== naming.sae) throw new InputError("The lens has another SAE now. Rename the feature again.");
  await nameFeature(sae, requireFolder(context), naming);
  await context.descriptions.reread();
};

/** The editor's box shows nothing but the old name, so that has to say which feature is meant. */
export const prepareRename: Handler<AtPosition, { range: Range; placeholder: string }> = async (
  context,
  { textDocument: { uri }, position },
  signal,
) => {
  const { feature, range } = await featureAt(context, uri, position);
  const { name } = await getFeatureName(context, { feature }, signal);
  return { range, placeholder: `#${feature} ${name}`.trim() };
};

/** It is the feature that is renamed. The text stays as it is. */
export const rename: Handler<AtPosition & { newName: string }, WorkspaceEdit> = async (
  context,
  { textDocument: { uri }, position, newName },
  signal,
) => {
  const { sae, feature } = await getFeatureName(context, { uri, position }, signal);
  const name = newName.replace(new RegExp(String.raw`^\s*#${feature}(?!\d)`), "");
  await setFeatureName(context, { sae, feature, name }, signal);
  return { changes: {} };
};

export const importDescriptions: RequestHandlerFn<typeof ImportDescriptions> = async (context, input, signal) => {
  const workspaceFolder = requireFolder(context);
  const sae = requireSae((await context.lens.open()).analyser.lens);
  const outcome = await context.client.withProgress(signal, (task) =>
    importInto({ ...input, sae, workspaceFolder }, task),
  );
  await context.descriptions.reread();
  return outcome;
};

async function featureAt(
  context: Context,
  uri: string,
  position: Position,
): Promise<{ feature: number; range: Range }> {
  const found = await featuresAt(context, uri, position);
  const first = found?.features.at(0);
  const range = first && found?.ranges[first.position];
  if (!range) throw new InputError("No feature fires here. Put the cursor on a token of a trace.");
  return { feature: first.index, range };
}

function requireFolder({ lens }: Context): string {
  const { workspaceFolder } = lens.options;
  if (workspaceFolder === undefined)
    throw new InputError("Features' names and descriptions are kept in the workspace. Open a folder, and trust it.");
  return workspaceFolder;
}
