import { commands, languages, type QuickPick, type QuickPickItem, ThemeIcon, window } from "vscode";
import { FeaturesAt, SearchFeatures } from "../../protocol/features";
import type { FeatureSummary } from "../../protocol/reading";
import { inert, reportFailure } from "../dialogs/messages";
import type { Services } from "../services";
import { TRACES } from "./navigation";
import { openFeaturePage } from "./page";

type Item = QuickPickItem & { readonly index: number };

const PAGE_BUTTON = { iconPath: new ThemeIcon("book"), tooltip: "Open the Feature's Page" };

/** Lists the features of the token at the cursor, each with its references and its page. */
export async function chooseTokenFeature(services: Services): Promise<void> {
  const { server, choices, readings } = services;
  const editor = window.activeTextEditor;
  if (!editor || !readings.of(editor.document)) throw new Error("Put the cursor on a token of a trace first.");
  const { document, selection } = editor;
  const position = server.client.code2ProtocolConverter.asPosition(selection.active);
  const features = await server.client.sendRequest(FeaturesAt, { uri: document.uri.toString(), position });
  if (features.length === 0) throw new Error("No feature fires at the cursor. Put it on a token after the first.");

  const hasReferences = languages.match(TRACES, document) > 0;
  const picker = showPicker("This Token's Features", async (index) => {
    choices.tintFeature(index);
    if (hasReferences) await commands.executeCommand("editor.action.referenceSearch.trigger");
    else await openFeaturePage(services, index);
  });
  picker.placeholder = hasReferences ? "Enter finds a feature's references, and the book opens its page" : undefined;
  picker.items = features.map((feature) => ({ ...buildPickItem(feature, feature.figure), buttons: [PAGE_BUTTON] }));
  picker.onDidTriggerItemButton(({ item }) => openFeaturePage(services, item.index).catch(reportFailure));
}

/** The server searches, since a match may lie in a note, or in a description that is not the one shown. */
export function searchFeatures(services: Services): void {
  const open = (index: number) => openFeaturePage(services, index);
  const picker = showPicker("Search Features", open);
  // Enter may come before the answer, and then means its best match.
  let acceptedQuery: string | undefined;
  picker.onDidAccept(() => (acceptedQuery = picker.busy ? picker.value : undefined));
  picker.placeholder = "Words of a feature's description or note, or its index";
  async function search(query: string): Promise<void> {
    picker.busy = true;
    const found = await services.server.client.sendRequest(SearchFeatures, { query });
    if (query !== picker.value) return;
    picker.items = found.map((feature) => ({ ...buildPickItem(feature), alwaysShow: true }));
    picker.busy = false;
    if (query !== acceptedQuery || found.length === 0) return;
    picker.hide();
    await open(found[0].index);
  }
  const ask = (query: string) => void search(query).catch((error: unknown) => (picker.hide(), reportFailure(error)));
  picker.onDidChangeValue(ask);
  ask("");
}

function showPicker(title: string, accept: (index: number) => Promise<void>): QuickPick<Item> {
  const picker = window.createQuickPick<Item>();
  picker.title = title;
  picker.onDidAccept(() => {
    const picked = picker.selectedItems.at(0);
    // The rows on screen still answer an earlier query.
    if (!picked || picker.busy) return;
    picker.hide();
    accept(picked.index).catch(reportFailure);
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
  return picker;
}

function buildPickItem({ index, description, source }: FeatureSummary, figure?: string): Item {
  const beside = [figure, source].filter(Boolean).join(" · ");
  return { index, label: inert(`#${index} ${description}`), description: inert(beside) };
}
