import path from "node:path";
import { type Disposable, type Tab, TabInputText, type Uri, window } from "vscode";
import { OpenTraceFile } from "../../protocol/files";
import { reportFailure, tell } from "../dialogs/messages";
import type { Services } from "../services";
import { openTraces } from "./commands";

const BINARY_FILE = /\.(?:eval|parquet|arrow|feather|xlsx|(?:jsonl?|ndjson|[ct]sv|traj|trace|txt)\.gz)$/i;

/**
 * Of a binary trace file, VS Code says only that it is binary. Its first trace takes that tab's place. A custom
 * editor would do the same, but would compete with the viewers that the user has installed for these formats.
 */
export function replaceBinaryTabs(services: Services): Disposable {
  async function replace(tab: Tab | undefined): Promise<void> {
    const file = getFile(tab);
    if (file?.scheme !== "file" || !BINARY_FILE.test(file.path)) return;
    const holdsTraces = await services.server.client.sendRequest(OpenTraceFile, {
      uri: file.toString(),
      insist: false,
    });
    if (findTabs(file).length === 0) return;
    if (holdsTraces) return showTraces(services, file);
    const offer = `If ${path.basename(file.fsPath)} holds traces, Trace Scope can list them.`;
    tell(offer, { "List the Traces": () => showTraces(services, file) });
  }

  const follow = (tab: Tab | undefined) => void replace(tab).catch(reportFailure);
  follow(window.tabGroups.activeTabGroup.activeTab);
  return window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach(follow));
}

/** The tab is closed last: the list would follow any trace file that came to light behind it. */
async function showTraces(services: Services, file: Uri): Promise<void> {
  const { list, pages } = services;
  await openTraces(services, file);
  const first = list.file?.toString() === file.toString() && (await list.neighbour("", 1));
  if (!first) return;
  await pages.open(first.page, false);
  await window.tabGroups.close(findTabs(file), true);
}

/** A tab is made anew whenever the layout changes, so it is found by its file. */
function findTabs(file: Uri): Tab[] {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => getFile(tab)?.toString() === file.toString());
}

function getFile(tab: Tab | undefined): Uri | undefined {
  return tab?.input instanceof TabInputText ? tab.input.uri : undefined;
}
