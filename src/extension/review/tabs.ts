/** The tabs that would give a dataset's labels away. The server cannot hide what these have been given already. */
import path from "node:path";
import { type Tab, TabInputText, TabInputTextDiff, Uri, window } from "vscode";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { getView } from "../results/column";

const DATA_FILE = /\.(?:jsonl?|ndjson|[ct]sv|xlsx|parquet|arrow|feather|eval|traj|gz)$/i;

export function listTabs(): Tab[] {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

/** A report, or the dataset's own file, its predictions, exports or votes. What is unsaved is left alone. */
export function showsLabels(tab: Tab, dataset: string): boolean {
  const { input, isDirty } = tab;
  const uri = input instanceof TabInputTextDiff ? input.modified : input instanceof TabInputText && input.uri;
  if (!uri) return !["review", "chart", undefined].includes(getView(tab));
  const own = Uri.parse(dataset).fsPath;
  const stem = path.join(path.dirname(own), path.basename(own).replace(/(?:\.\w+)?(?:\.gz)?$/i, ""));
  const isBeside =
    uri.fsPath.startsWith(stem) && /^[-_.]/.test(uri.fsPath.slice(stem.length)) && DATA_FILE.test(uri.path);
  return (
    !isDirty && (isBeside || uri.path.endsWith(".votes.json") || `${uri.fsPath}${path.sep}`.startsWith(own + path.sep))
  );
}

/** Pages go too, as their tabs have the traces' ids, and so does the chart of the last one. */
export async function closeRevealingTabs(dataset: string): Promise<void> {
  const isPage = ({ input }: Tab) => input instanceof TabInputText && input.uri.scheme === PAGE_SCHEME;
  await window.tabGroups.close(
    listTabs().filter((tab) => isPage(tab) || getView(tab) === "chart" || showsLabels(tab, dataset)),
  );
}
