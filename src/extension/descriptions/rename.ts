import { type Disposable, languages, window, WorkspaceEdit } from "vscode";
import { PrepareRenameRequest, RenameRequest } from "vscode-languageclient/node";
import { GetFeatureName, SetFeatureName } from "../../protocol/descriptions";
import { type RequestParams, TRACE_LANGUAGE } from "../../protocol/lsp";
import { offer } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
import { toRange } from "../ranges";
import { featureActions } from "../reading/pickers";
import type { Services } from "../services";

/** @param target An index, or a tree's item that has one. Else it is the feature at the cursor, or one from a list. */
export async function renameFeature(services: Services, target?: unknown): Promise<void> {
  const given = typeof target === "object" && target && "index" in target ? target.index : target;
  if (typeof given === "number") return askForName(services, { feature: given });
  const editor = window.activeTextEditor;
  if (editor && services.sync.has(editor.document)) {
    const { line, character } = editor.selection.active;
    return askForName(services, { uri: editor.document.uri.toString(), position: { line, character } });
  }
  const actions = featureActions(services, (feature) => askForName(services, { feature }));
  return offer("Rename a Feature", "A feature by its index or its description", actions);
}

async function askForName({ server }: Services, which: RequestParams<typeof GetFeatureName>): Promise<void> {
  const { sae, feature, described, ...old } = await server.client.sendRequest(GetFeatureName, which);
  const title = `Rename Feature #${feature}`;
  const name = await window.showInputBox({
    title,
    value: old.name,
    placeHolder: "A name",
    prompt: old.name ? "An empty name removes it and its note." : inert(described),
    ignoreFocusOut: true,
  });
  if (name === undefined || (!name.trim() && !old.name)) return;
  await server.client.sendRequest(SetFeatureName, { sae, feature, name });
  if (!name.trim()) return;
  const prompt = "The name is saved. A note is optional.";
  const note = await window.showInputBox({
    title,
    value: old.note,
    placeHolder: "A note",
    prompt,
    ignoreFocusOut: true,
  });
  if (note !== undefined && note !== (old.note ?? ""))
    await server.client.sendRequest(SetFeatureName, { sae, feature, name, note });
}

/** VS Code offers its own rename only where text can be edited. In a trace's page, F2 is bound to the command. */
export function registerRenameProvider({ server: { client } }: Services): Disposable {
  const buildParams = client.code2ProtocolConverter.asTextDocumentPositionParams.bind(client.code2ProtocolConverter);
  return languages.registerRenameProvider(TRACE_LANGUAGE, {
    async prepareRename(document, position, token) {
      const prepared = await client.sendRequest(PrepareRenameRequest.type, buildParams(document, position), token);
      return prepared && "placeholder" in prepared ? { ...prepared, range: toRange(prepared.range) } : undefined;
    },
    async provideRenameEdits(document, position, newName, token) {
      await client.sendRequest(RenameRequest.type, { ...buildParams(document, position), newName }, token);
      return new WorkspaceEdit();
    },
  });
}
