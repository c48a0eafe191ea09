/** Puts `tracescope` on the PATH of the integrated terminal. It runs on the editor's own Node, so none need be installed. */
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { ConfigurationTarget, type Disposable, type ExtensionContext, workspace } from "vscode";
import { serverEnvironment } from "../client/server";
import { reportFailure, tell } from "../dialogs/messages";

/** The paths come from the environment, where no character in them needs quoting. */
const LAUNCHERS = {
  tracescope: '#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec "$TRACESCOPE_NODE" "$TRACESCOPE_MAIN" "$@"\n',
  "tracescope.cmd": '@setlocal\r\n@set ELECTRON_RUN_AS_NODE=1\r\n@"%TRACESCOPE_NODE%" "%TRACESCOPE_MAIN%" %*\r\n',
};

const settings = () => workspace.getConfiguration("tracescope");

export function followPathSetting(context: ExtensionContext): Disposable {
  const apply = () => setVariables(context).catch(reportFailure);
  context.environmentVariableCollection.description = "Adds the tracescope command.";
  void apply();
  return workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tracescope") && apply());
}

export async function addToPath(): Promise<void> {
  await settings().update("addToPath", true, ConfigurationTarget.Global);
  tell('New terminals in the editor now have the "tracescope" command.');
}

async function setVariables(context: ExtensionContext): Promise<void> {
  const variables = context.environmentVariableCollection;
  if (!settings().get("addToPath")) return variables.clear();
  const folder = path.join(context.globalStorageUri.fsPath, "bin");
  await mkdir(folder, { recursive: true });
  for (const [name, script] of Object.entries(LAUNCHERS))
    await writeFile(path.join(folder, name), script, { mode: 0o755 });
  const wanted = {
    ...serverEnvironment(),
    TRACESCOPE_NODE: process.execPath,
    TRACESCOPE_MAIN: context.asAbsolutePath(path.join("dist", "cli", "main.js")),
  };
  for (const [name] of [...variables]) if (name !== "PATH" && !(name in wanted)) variables.delete(name);
  for (const [name, value] of Object.entries(wanted)) variables.replace(name, value);
  // A login shell's profile may reset the PATH, after which shell integration adds to it again.
  variables.prepend("PATH", folder + path.delimiter, { applyAtProcessCreation: true, applyAtShellIntegration: true });
}
