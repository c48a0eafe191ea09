import { commands, languages, type QuickPickItem, ThemeIcon, window } from "vscode";
import { FeaturesAt, SearchFeatures } from "../../protocol/features";
import type { FeatureSummary } from "../../protocol/reading";
import { describeSource } from "../../protocol/wording";
import { offer } from "../dialogs/actions";
import { inert, reportFailure } from "../dialogs/messages";
import type { Services } from "../services";
import { TRACES } from "./navigation";
import { openFeaturePage } from "./page";

type Item = QuickPickItem & { readonly feature: number };

const PAGE_BUTTON = { iconPath: new ThemeIcon("book"), tooltip: "Open the Feature's Page" };

/** The highlighted feature comes first if it fires there, and the others by strength. */
async function findFeaturesAtCursor({ server, readings }: Services) {
  const editor = window.activeTextEditor;
  if (!editor || !readings.of(editor.document)) throw new Error("Put the cursor on a token of a trace first.");
  const { document, selection } = editor;
  const position = server.client.code2ProtocolConverter.asPosition(selection.active);
  const features = await server.client.sendRequest(FeaturesAt, { uri: document.uri.toString(), position });
  if (features.length === 0) throw new Error("No feature fires at the cursor. Put it on a token after the first.");
  return { document, features };
}

/** Opens the page of a row's feature, or else of the one at the cursor. */
export async function openPageOfTarget(services: Services, row?: { index?: number }): Promise<void> {
  await openFeaturePage(services, row?.index ?? (await findFeaturesAtCursor(services)).features[0].index);
}

/** Lists the features of the token at the cursor, each with its references and its page. */
export async function chooseTokenFeature(services: Services): Promise<void> {
  const { document, features } = await findFeaturesAtCursor(services);
  const hasReferences = languages.match(TRACES, document) > 0;
  const actions = features.map((feature) => ({
    ...buildPickItem(feature, feature.figure),
    buttons: [PAGE_BUTTON],
    async run() {
      services.choices.tintFeature(feature.index);
      if (hasReferences) await commands.executeCommand("editor.action.referenceSearch.trigger");
      else await openFeaturePage(services, feature.index);
    },
  }));
  const placeholder = hasReferences ? "Enter finds a feature's references, and the book opens its page" : "";
  await offer("This Token's Features", placeholder, actions, ({ feature }) => openFeaturePage(services, feature));
}

/** The server searches, since a match may lie in a note, or in a description that is not the one shown. */
export function searchFeatures(services: Services): void {
  const picker = window.createQuickPick<Item>();
  picker.title = "Search Features";
  picker.placeholder = "Words of a feature's description or note, or its index";
  // Enter may come before the answer, and then means its best match.
  let acceptedQuery: string | undefined;

  function open(item: Item | undefined): void {
    if (!item) return;
    picker.hide();
    openFeaturePage(services, item.feature).catch(reportFailure);
  }

  async function search(query: string): Promise<void> {
    picker.busy = true;
    const found = await services.server.client.sendRequest(SearchFeatures, { query });
    if (query !== picker.value) return;
    picker.items = found.map((feature) => ({ ...buildPickItem(feature), alwaysShow: true }));
    // VS Code sorts the rows again, by their labels alone.
    picker.activeItems = picker.items.slice(0, 1);
    picker.busy = false;
    if (query === acceptedQuery) open(picker.items.at(0));
  }

  const ask = (query: string) => void search(query).catch((error: unknown) => (picker.hide(), reportFailure(error)));
  picker.onDidChangeValue(ask);
  picker.onDidAccept(() => (picker.busy ? (acceptedQuery = picker.value) : open(picker.selectedItems.at(0))));
  picker.onDidHide(() => picker.dispose());
  picker.show();
  ask("");
}

function buildPickItem(feature: FeatureSummary, figure?: string): Item {
  const { index, description } = feature;
  const beside = [figure, describeSource(feature)].filter(Boolean).join(" · ");
  return { feature: index, label: inert(`#${index} ${description}`), description: inert(beside) };
}
