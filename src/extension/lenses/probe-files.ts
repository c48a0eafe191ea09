/** Adds probe files to the lens in use, and takes them out again. */
import path from "node:path";
import { window, workspace } from "vscode";
import { AddProbe, FindFittingProbes, ListAddedProbes, RemoveProbes } from "../../protocol/lenses";
import type { Action } from "../dialogs/actions";
import { askForProbeFile, requireTrust } from "../dialogs/files";
import { inert } from "../dialogs/messages";
import type { Services } from "../services";
import { probeAction } from "./probes";

const ADD_TITLE = "Add a Probe to the Lens";
const NEARBY = { pattern: "**/*.probe.json", except: "{**/node_modules/**,**/.*/**}", most: 200 };

/** The workspace's probe files that fit the lens and are not yet in it. */
export async function listFittingProbes(services: Services): Promise<Action[]> {
  const found = workspace.isTrusted ? await workspace.findFiles(NEARBY.pattern, NEARBY.except, NEARBY.most) : [];
  if (found.length === 0) return [];
  const files = found.map(({ fsPath }) => fsPath).sort();
  const fitting = await services.server.client.sendRequest(FindFittingProbes, { files });
  return fitting.map(({ file, ...probe }) => ({
    ...probeAction(probe, () => useProbe(services, file)),
    description: inert(workspace.asRelativePath(file)),
  }));
}

export async function browseForProbe(services: Services): Promise<string | undefined> {
  const file = await askForProbeFile(ADD_TITLE);
  return file && useProbe(services, file);
}

/** @returns The probe's name. */
export async function addProbe(services: Services): Promise<string | undefined> {
  const fitting = await listFittingProbes(services);
  const browse = { label: "$(folder-opened) Another file…", run: () => browseForProbe(services) };
  const options = { title: ADD_TITLE, placeHolder: "The workspace's probes that fit this lens" };
  const picked = fitting.length > 0 ? await window.showQuickPick([...fitting, browse], options) : browse;
  return (await picked?.run?.()) as string | undefined;
}

/**
 * Adds a probe to the lens and highlights with it. It is tried first, so that one of another lens changes nothing.
 * @returns Its name.
 */
export async function useProbe({ server, choices }: Services, file: string, { isTemporary = false } = {}) {
  requireTrust();
  const { name, isStored } = await server.client.sendRequest(AddProbe, { file, isTemporary });
  const others = choices.settings.extraProbes.filter((other) => other !== file);
  choices.chooseExtraProbes(isStored ? others : [...others, file]);
  choices.highlightProbe(name);
  await server.reconfigure();
  return name;
}

export async function removeProbe(services: Services): Promise<void> {
  const { server, choices } = services;
  const files = new Set([...(await server.client.sendRequest(ListAddedProbes, {})), ...choices.settings.extraProbes]);
  if (files.size === 0) throw new Error("No probe has been added to this lens.");
  const items = [...files].map((file) => ({ label: inert(path.basename(file)), detail: inert(file), file }));
  const options = { title: "Remove Probes from the Lens", placeHolder: "Their files stay", canPickMany: true } as const;
  const removed = (await window.showQuickPick(items, options))?.map(({ file }) => file);
  if (removed?.length) await dropProbes(services, removed);
}

export async function dropProbes({ server, choices }: Services, files: readonly string[]): Promise<void> {
  await server.client.sendRequest(RemoveProbes, { files });
  choices.chooseExtraProbes(choices.settings.extraProbes.filter((file) => !files.includes(file)));
  await server.reconfigure();
}
