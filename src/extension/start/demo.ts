import { constants } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import path from "node:path";
import { commands, Uri, ViewColumn, workspace } from "vscode";
import { openTraces } from "../list/commands";
import type { Services } from "../services";

/** VS Code learns of extensions' tours only once a command has touched its own, and until then opens that instead. */
export async function getStarted(): Promise<void> {
  await commands.executeCommand("welcome.markStepIncomplete", "no step").then(undefined, () => undefined);
  await commands.executeCommand("workbench.action.openWalkthrough", "tracescope.tracescope#start");
  // As a preview, it would be replaced by the first trace that opens in its column.
  await commands.executeCommand("workbench.action.keepEditor");
}

/** From the tour, the trace opens beside it. VS Code's own `toSide:` does nothing in a laptop's window. */
export async function openDemo(services: Services, origin?: unknown): Promise<void> {
  await openTraces(services, Uri.joinPath(services.extensionUri, "media", "demo", "model-written.jsonl"));
  const first = await services.list.neighbour("", 1);
  const isBeside = origin === "tour";
  if (first) await services.pages.open(first.page, !isBeside, isBeside ? ViewColumn.Two : undefined);
}

/** A copy, as probes and votes are kept beside their traces, and an update replaces the extension's folder. */
export async function openPracticeSet(services: Services): Promise<void> {
  const folder = (workspace.workspaceFolders?.at(0)?.uri ?? services.storageUri).fsPath;
  const original = Uri.joinPath(services.extensionUri, "media", "training", "alignment-faking-pairs.jsonl").fsPath;
  const copy = path.join(folder, "practice.jsonl");
  await mkdir(folder, { recursive: true });
  await copyFile(original, copy, constants.COPYFILE_EXCL).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  });
  await openTraces(services, Uri.file(copy));
}
