/** The options that the forms of questioning and fine-tuning share. */
import path from "node:path";
import { window, workspace } from "vscode";
import { problemWithAddress } from "../../protocol/endpoint";
import { ListLenses } from "../../protocol/lsp";
import type { Destination } from "../../protocol/probes";
import { askWhereToSave } from "../dialogs/files";
import type { FormField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import type { Choice } from "../dialogs/questions";
import { chooseFolder } from "../dialogs/trace-files";
import type { Services } from "../services";

export function outputField(stem: string): FormField<{ readonly output?: string }> {
  return {
    label: "Save as",
    show: ({ output }) => output ?? "a file named after the run, which resumes if it is there",
    ask: async ({ output }) => ({ output: (await askWhereToSave([stem], "jsonl")) ?? output }),
  };
}

export function trustedFolder(): string {
  const folder = workspace.workspaceFolders?.at(0)?.uri.fsPath;
  if (!folder || !workspace.isTrusted)
    throw new Error("Open a folder, and trust it, so that the results can go there.");
  return folder;
}

export function lensInUse({ choices }: Services): string {
  return choices.settings.lens ?? "bundled";
}

export async function lensChoices({ server }: Services): Promise<Choice<string>[]> {
  const lenses = await server.client.sendRequest(ListLenses, {});
  return lenses.map(({ name, title, detail }) => ({ value: name, label: inert(name), detail: inert(title || detail) }));
}

export function lensField<Key extends string>(
  services: Services,
  label: string,
  key: Key,
): FormField<Record<Key, string>> {
  return {
    label,
    show: (values) => values[key],
    async ask() {
      const picked = await window.showQuickPick(lensChoices(services), { title: label, ignoreFocusOut: true });
      const change: Partial<Record<Key, string>> = {};
      if (picked) change[key] = picked.value;
      return change;
    },
  };
}

export function folderField(label: string, prompt: string): FormField<{ readonly folder: string }> {
  const shown = (folder: string) => workspace.asRelativePath(folder, false);
  return {
    label,
    show: ({ folder }) => shown(folder),
    async ask({ folder }) {
      const typed = await window.showInputBox({ title: label, prompt, value: shown(folder), ignoreFocusOut: true });
      return typed?.trim() ? { folder: path.resolve(trustedFolder(), typed.trim()) } : undefined;
    },
  };
}

export type Asked = "lens" | "endpoint";

/** A form's row that says who is asked. Where it has no value, that is the lens's model. */
export function respondentField<Key extends string>(
  { endpoint }: Services,
  label: string,
  key: Key,
): FormField<Partial<Record<Key, Asked>>> {
  const own = "The lens's own model";
  const named = () => {
    const { url, model } = endpoint.current ?? {};
    return url && !problemWithAddress(url) ? `${model ?? "The model"} at ${new URL(url).host}` : undefined;
  };
  return {
    label,
    show: (values) => (values[key] === "endpoint" ? (named() ?? "An endpoint") : own),
    async ask() {
      const name = named();
      const items = [
        { label: own, detail: "Nothing leaves this machine.", asked: "lens" as const },
        ...(name ? [{ label: inert(name), detail: "The endpoint in your settings.", asked: "endpoint" as const }] : []),
        { label: `$(plug) Set up ${name ? "another" : "an"} endpoint…`, asked: undefined },
      ];
      const picked = await window.showQuickPick(items, { title: label, ignoreFocusOut: true });
      if (!picked || (!picked.asked && !(await endpoint.setUp()))) return undefined;
      const change: Partial<Record<Key, Asked>> = {};
      change[key] = picked.asked ?? "endpoint";
      return change;
    },
  };
}

/** Where a run on a file writes: to the file that the user chose, or else to one that is named after the run. */
export function buildDestination(output: string | undefined, file: string): Destination {
  return output === undefined ? { folder: chooseFolder(file) } : { file: output };
}
