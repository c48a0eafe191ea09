import { commands, languages, type QuickPickItem, ThemeIcon, window } from "vscode";
import { FeaturesAt } from "../../protocol/features";
import type { FeatureSummary } from "../../protocol/reading";
import { describeSource } from "../../protocol/wording";
import { offer } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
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

export function buildPickItem(feature: FeatureSummary, figure?: string): Item {
  const { index, description } = feature;
  const beside = [figure, describeSource(feature)].filter(Boolean).join(" · ");
  return { feature: index, label: inert(`#${index} ${description}`), description: inert(beside) };
}
