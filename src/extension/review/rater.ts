import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { ConfigurationTarget, window, workspace } from "vscode";
import { findNameFault } from "../../protocol/raters";
import { GetRater, NameRater } from "../../protocol/review";
import type { Server } from "../client/server";
import { inert } from "../dialogs/messages";

const settings = () => workspace.getConfiguration("tracescope.review");

export async function getName({ client }: Server): Promise<string> {
  return settings().get("rater", "").trim() || ((await client.sendRequest(GetRater, {})) ?? "");
}

/** The name is asked once, and kept in the user's settings. False where the user gave up. */
export async function introduceRater(server: Server): Promise<boolean> {
  const name = await getName(server);
  return findNameFault(name) ? changeName(server) : nameRater(server, name);
}

export async function changeName(server: Server): Promise<boolean> {
  const before = await getName(server);
  const typed = await window.showInputBox({
    title: "Your Name",
    prompt: "Your votes are filed under it, and your team sees it.",
    value: before || (await nameInGit()),
    ignoreFocusOut: true,
    validateInput: (text) => findNameFault(text.trim()),
  });
  if (typed === undefined) return false;
  // The server may never have been sent the name that the earlier votes are under.
  if (!findNameFault(before) && !(await nameRater(server, before))) return false;
  if (!(await nameRater(server, typed.trim()))) return false;
  await settings().update("rater", typed.trim(), ConfigurationTarget.Global);
  return true;
}

/** One person under two names could settle a label alone. */
async function nameRater({ client }: Server, name: string): Promise<boolean> {
  const former = await client.sendRequest(NameRater, { name });
  if (former === null) return true;
  const choices = [
    {
      label: inert(`Yes: I am ${former}, and correct my name`),
      detail: "The earlier votes stay mine.",
      isCorrection: true,
    },
    {
      label: inert(`No: ${name} is another person`),
      detail: "The two vote apart, blind to each other.",
      isCorrection: false,
    },
  ];
  const title = inert(`Are ${former} and ${name} the Same Person?`);
  const picked = await window.showQuickPick(choices, { title, ignoreFocusOut: true });
  if (picked) await client.sendRequest(NameRater, { name, isCorrection: picked.isCorrection });
  return picked !== undefined;
}

/** Windows would run a `git.exe` that lies in the folder, so an untrusted one is kept out of it. */
async function nameInGit(): Promise<string> {
  const cwd = (workspace.isTrusted && workspace.workspaceFolders?.at(0)?.uri.fsPath) || homedir();
  return promisify(execFile)("git", ["config", "user.name"], { cwd, timeout: 3000 }).then(
    ({ stdout }) => stdout.trim(),
    () => "",
  );
}
