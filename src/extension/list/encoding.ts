import path from "node:path";
import { type QuickPickItem, type Uri, window } from "vscode";
import { type Answers, SampleEncodings } from "../../protocol/files";
import type { Server } from "../client/server";
import { askForFile } from "../dialogs/files";
import { inert } from "../dialogs/messages";

const TITLE = "Choose the Encoding";

export async function askWhichFile(listed: Uri | undefined): Promise<Uri | undefined> {
  const browse = { label: "$(folder-opened) Another file…", uri: undefined };
  const items = listed && [{ label: inert(path.basename(listed.fsPath)), uri: listed }, browse];
  const picked = items ? await window.showQuickPick(items, { title: TITLE, placeHolder: "Of which file?" }) : browse;
  return picked && (picked.uri ?? (await askForFile(TITLE)));
}

/** @param fault Which line cannot be decoded, where that is why the user is asked. */
export async function askForEncoding(server: Server, file: Uri, fault?: string): Promise<Answers | undefined> {
  const samples = await server.client.sendRequest(SampleEncodings, { uri: file.toString() });
  const items: (QuickPickItem & { encoding?: string })[] = [
    ...samples.map(({ encoding, script, sample }) => ({
      label: encoding,
      description: script,
      detail: sample && inert(sample),
      encoding,
    })),
    {
      label: "utf-8",
      description: "Unicode",
      detail: "Rows that are not UTF-8 are left out, and listed in Problems.",
      encoding: "utf-8",
    },
    { label: "Another encoding…" },
  ];
  const options = { title: inert(`The Encoding of ${path.basename(file.fsPath)}`), ignoreFocusOut: true };
  const placeHolder = `${fault ? `Its ${fault}. ` : ""}Which of these looks right?`;
  const picked = await window.showQuickPick(items, { ...options, placeHolder, matchOnDescription: true });
  const encoding =
    picked && (picked.encoding ?? (await window.showInputBox({ ...options, prompt: "Its name, such as koi8-r." })));
  return encoding ? { encoding: encoding.trim() } : undefined;
}
