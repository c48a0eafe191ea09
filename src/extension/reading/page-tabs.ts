import { type Disposable, TabInputText, Uri, type ViewColumn, window } from "vscode";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { addressIn } from "../../protocol/pages";
import type { WorkingState } from "../working-state";

const KEY = "pages";

interface PageTab {
  readonly uri: string;
  readonly viewColumn: ViewColumn;
  readonly preview: boolean;
  readonly isActive: boolean;
}

/** Opens the traces that were open when the window closed, which VS Code does only for files, and keeps them from then on. */
export async function restorePageTabs(state: WorkingState, subscriptions: Disposable[]): Promise<void> {
  const kept = state.get<PageTab[]>(KEY) ?? [];
  for (const { uri, viewColumn, preview } of kept.toSorted((a, b) => Number(a.isActive) - Number(b.isActive)))
    await window.showTextDocument(Uri.parse(uri), { viewColumn, preview, preserveFocus: true });
  subscriptions.push(window.tabGroups.onDidChangeTabs(() => state.set(KEY, listPageTabs())));
}

/** A review opens its own pages again. */
function listPageTabs(): PageTab[] {
  return window.tabGroups.all.flatMap(({ tabs, viewColumn }) =>
    tabs.flatMap(({ input, isPreview, isActive }) =>
      input instanceof TabInputText && input.uri.scheme === PAGE_SCHEME && !addressIn(input.uri.query).hash
        ? { uri: input.uri.toString(), viewColumn, preview: isPreview, isActive }
        : [],
    ),
  );
}
