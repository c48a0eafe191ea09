import { statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { type SaveDialogOptions, Uri, window, workspace } from "vscode";

/** The files that are our own or that a save dialog has asked about, with the time of their last change then. */
const confirmed = new Map<string, number>();

const lastChange = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs;

export async function askForFile(title: string, filters?: Record<string, string[]>): Promise<Uri | undefined> {
  return (await window.showOpenDialog({ title, filters }))?.at(0);
}

/** Windows and Linux have no dialog that takes both files and folders. */
export async function askForFolder(title: string): Promise<Uri | undefined> {
  return (await window.showOpenDialog({ title, canSelectFolders: true, canSelectFiles: false }))?.at(0);
}

export function requireTrustedFolder(): string {
  const folder = workspace.workspaceFolders?.at(0)?.uri.fsPath;
  if (!folder || !workspace.isTrusted)
    throw new Error("Open a folder, and trust it, so that the results can go there.");
  return folder;
}

/** Suggests a name made of these words, in the workspace's folder. */
export async function askWhereToSave(
  words: readonly (string | undefined)[],
  ...extensions: [suggested: string, ...others: string[]]
): Promise<string | undefined> {
  const name = words
    .filter(Boolean)
    .join("-")
    .replace(/[^\p{L}\p{N}_-]+/gu, "-");
  const defaultUri = Uri.joinPath(
    workspace.workspaceFolders?.at(0)?.uri ?? Uri.file(homedir()),
    `${name}.${extensions[0]}`,
  );
  const filters = Object.fromEntries(extensions.map((extension) => [extension, extension.split(".").slice(-1)]));
  return askForOutput({ defaultUri, filters });
}

export async function askForOutput(options: SaveDialogOptions): Promise<string | undefined> {
  const file = (await window.showSaveDialog(options))?.fsPath;
  if (file !== undefined) allowReplacing(file);
  return file;
}

/** Holds for the file as it is now. */
export function allowReplacing(file: string): void {
  const changed = lastChange(file);
  if (changed !== undefined) confirmed.set(file, changed);
}

/** Asks before the server replaces a file, unless that has been allowed. */
export async function approveReplacing({ file, loss }: { file: string; loss: string }): Promise<boolean> {
  if (confirmed.has(file) && confirmed.get(file) === lastChange(file)) return true;
  const question = `Replace ${path.basename(file)}?`;
  return (await window.showWarningMessage(question, { modal: true, detail: loss }, "Replace")) !== undefined;
}

export function requireTrust(): void {
  if (!workspace.isTrusted) throw new Error("Probe files load only in a trusted workspace.");
}

export async function askForProbeFile(title: string): Promise<string | undefined> {
  requireTrust();
  return (await askForFile(title, { Probes: ["json"] }))?.fsPath;
}
