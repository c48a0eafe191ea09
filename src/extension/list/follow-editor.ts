import { commands, Disposable, TabInputText, Uri, window, workspace } from "vscode";
import { OpenTraceFile } from "../../protocol/files";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { addressIn } from "../../protocol/pages";
import type { Services } from "../services";
import { LIST_VIEW } from "./trace-list";

const ROW_FILE = /\.(?:(?:jsonl?|ndjson|[ct]sv)(?:\.gz)?|xlsx|parquet|arrow|feather|eval|traj|safetensors)$/i;

/**
 * Keeps the list on the dataset that was in the editor last, and its selection on the open trace. A glance at a text,
 * or at a trace from elsewhere such as a continuation, leaves the list as it is.
 */
export function followEditor({ list, server, readings }: Services): Disposable {
  let hasRevealed = false;
  // After a reload the list stays on its file, whichever trace or open file the window starts with.
  const first = findActiveTab();
  let latest = first && (first.scheme === PAGE_SCHEME || list.isOpen(first)) ? first.toString() : undefined;

  async function follow(uri: Uri | undefined): Promise<void> {
    if (!uri || uri.toString() === latest) return;
    latest = uri.toString();
    if (uri.scheme === PAGE_SCHEME) {
      const file = Uri.file(addressIn(uri.query).file);
      const isInEditor = workspace.textDocuments.some((document) => document.uri.toString() === file.toString());
      if (list.isOpen(file) || isInEditor) await list.show(file);
      return list.select(uri.toString());
    }
    if (uri.scheme !== "file" || !ROW_FILE.test(uri.path)) return;
    const holdsTraces = await server.client
      .sendRequest(OpenTraceFile, { uri: latest, insist: false })
      .catch(() => false);
    if (!holdsTraces || latest !== uri.toString()) return;
    await list.show(uri);
    if (hasRevealed) return;
    // Once is enough to show where the list is. After that, browsing files should not switch the side bar.
    hasRevealed = true;
    await commands.executeCommand(`${LIST_VIEW}.open`, { preserveFocus: true });
  }

  let tab = latest;
  function followTab(): void {
    const uri = findActiveTab();
    if (uri?.toString() !== tab) void follow(uri);
    tab = uri?.toString();
  }

  followTab();
  return Disposable.from(
    window.tabGroups.onDidChangeTabs(followTab),
    window.onDidChangeActiveTextEditor((editor) => follow(editor?.document.uri)),
    readings.onDidChangeCurrent(() => readings.current?.uri.scheme === PAGE_SCHEME && follow(readings.current.uri)),
  );
}

/** A file that is binary, or too large to be handed to extensions, has a tab and no text editor. */
function findActiveTab(): Uri | undefined {
  const input = window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof TabInputText ? input.uri : undefined;
}
