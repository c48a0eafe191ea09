import { type QuickPickItem, window } from "vscode";
import { parseFeatureIndex, SearchFeatures, SearchFeaturesByMeaning } from "../../protocol/features";
import { reportFailure } from "../dialogs/messages";
import type { Services } from "../services";
import { openFeaturePage } from "./page";
import { buildPickItem } from "./pickers";

type Item = QuickPickItem & { readonly feature?: number };

const GET_MODEL: Item = {
  label: "$(cloud-download) Search by meaning too…",
  description: "with a small model that runs on this machine",
  alwaysShow: true,
};

/** The server searches, since a match may lie in a note, or in a description that is not the one shown. */
export function searchFeatures(services: Services): void {
  const picker = window.createQuickPick<Item>();
  picker.title = "Search Features";
  picker.placeholder = "What a feature is about, words of its description or note, or its index";
  // Enter may come before the answer, and then means its best match.
  let acceptedQuery: string | undefined;
  let shownQuery: string | undefined;
  // Once that has failed, each key would bring the same message.
  let hasMeaningFailed = false;

  function open(item: Item | undefined): void {
    if (item === GET_MODEL) return ask(picker.value, true);
    if (item?.feature === undefined) return;
    picker.hide();
    openFeaturePage(services, item.feature).catch(reportFailure);
  }

  /** VS Code sorts the rows again, by their labels alone. The row that the user has moved to stays active. */
  function show(items: readonly Item[], active: Item | undefined = items.at(0)): void {
    picker.items = items;
    picker.activeItems = active ? [active] : [];
  }

  /** Matches by word come at once, and those by meaning after them. */
  async function search(query: string, mayDownload: boolean): Promise<void> {
    const { client } = services.server;
    picker.busy = true;
    const found = await client.sendRequest(SearchFeatures, { query });
    if (query !== picker.value) return;
    const byWord = found.map((feature): Item => ({ ...buildPickItem(feature), alwaysShow: true }));
    show(byWord);
    shownQuery = query;
    if (query === acceptedQuery && byWord.length > 0) return open(byWord[0]);

    // The question about the download takes the focus.
    picker.ignoreFocusOut = mayDownload;
    const similar = hasMeaningFailed
      ? []
      : await client.sendRequest(SearchFeaturesByMeaning, { query, mayDownload }).catch((error: unknown) => {
          if (!hasMeaningFailed) reportFailure(error);
          hasMeaningFailed = true;
          return [];
        });
    if (query !== picker.value) return;
    picker.ignoreFocusOut = picker.busy = false;
    const hasWords = query.trim() !== "" && parseFeatureIndex(query) === undefined;
    const more = similar
      ?.filter(({ index }) => !found.some((feature) => feature.index === index))
      .map((feature): Item => ({ ...buildPickItem(feature, "similar"), alwaysShow: true }));
    const added = more ?? (hasWords ? [GET_MODEL] : []);
    if (added.length > 0)
      show(
        [...byWord, ...added],
        byWord.find((item) => picker.activeItems.includes(item)),
      );
    if (query === acceptedQuery) open(more?.at(0));
  }

  function ask(query: string, mayDownload = false): void {
    search(query, mayDownload).catch((error: unknown) => (picker.hide(), reportFailure(error)));
  }

  picker.onDidChangeValue((query) => ask(query));
  picker.onDidAccept(() => {
    const item = picker.selectedItems.at(0);
    if (item && shownQuery === picker.value) open(item);
    else acceptedQuery = picker.value;
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
  ask("");
}
