/** Which trace files a command works on. */
import path from "node:path";
import { commands, Uri, window, workspace } from "vscode";
import { DescribeData } from "../../protocol/probes";
import type { Services } from "../services";
import { inert } from "./messages";
import { type Choice, pickMany, pickOne } from "./questions";

const NEARBY = {
  pattern: "**/*.{json,jsonl,ndjson,csv,tsv,xlsx,parquet,arrow,feather,eval,traj,safetensors,gz}",
  most: 500,
};
const NOT_TRACES =
  "{**/node_modules/**,**/.*/**,**/*.reviews/**,**/*.probe.json,**/*.votes.json,**/*.changes.json,**/*.sheet.csv,**/tracescope.*}";
const BROWSE = "browse";

/** Where what is made of a file goes: beside it, unless it lies outside the workspace, where the folder may be shared or read-only. */
export function chooseFolder(file: string): string {
  const uri = Uri.parse(file);
  const elsewhere = workspace.getWorkspaceFolder(uri) ? undefined : workspace.workspaceFolders?.at(0);
  return elsewhere?.uri.fsPath ?? path.dirname(uri.fsPath);
}

/** The files that are selected in the Explorer, or else the one in the list. */
export function listFilesAtHand({ list }: Services, selection?: unknown): string[] {
  const selected = Array.isArray(selection) ? selection.filter((item) => item instanceof Uri) : [];
  return (selected.length > 0 ? selected : list.file ? [list.file] : []).map(String);
}

/** The workspace's files that could hold traces. */
export async function findTraceFiles(): Promise<string[]> {
  return (await workspace.findFiles(NEARBY.pattern, NOT_TRACES, NEARBY.most)).map(String).sort();
}

export async function chooseFiles(
  chosen: readonly string[],
  offered: readonly Choice<string>[] = [],
  canPickMany = true,
): Promise<string[] | undefined> {
  const choices = findTraceFiles().then((found) => [
    ...[...new Set([...chosen, ...found, ...offered.map(({ value }) => value)])].map(
      (value) =>
        offered.find((choice) => choice.value === value) ?? {
          value,
          label: inert(workspace.asRelativePath(Uri.parse(value))),
        },
    ),
    { value: BROWSE, label: "$(folder-opened) Others…" },
  ]);
  const picked = canPickMany
    ? await pickMany("Trace Files", choices, chosen)
    : await pickOne("Trace File", choices).then((one) => (one === undefined ? undefined : [one]));
  return picked?.includes(BROWSE) ? [...picked.filter((value) => value !== BROWSE), ...(await browse())] : picked;
}

export async function browse(): Promise<string[]> {
  return (await window.showOpenDialog({ title: "Choose Trace Files", canSelectMany: true }))?.map(String) ?? [];
}

/** Asks which labels are positive, for each file where that is not known. False if the user gives up. */
export async function settleLabels({ server }: Services, files: readonly string[]): Promise<boolean> {
  const { withUnknownLabels } = await server.client.sendRequest(DescribeData, { files });
  for (const file of withUnknownLabels)
    if (!(await commands.executeCommand<boolean>("tracescope.choosePositiveLabels", Uri.parse(file)))) return false;
  return true;
}
