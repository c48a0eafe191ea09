import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { type ExtensionContext, type Memento, Uri, workspace } from "vscode";
import { describeError, warn } from "./dialogs/messages";

/**
 * The one owner of what a user has chosen in a workspace: lens, probe, open files and traces, marks, reports.
 * It is a file, written at each change and found by the workspace's path. VS Code's own `workspaceState` would not do:
 * in a browser it lies in that browser, under the server's port, and a restart of code-server loses it.
 */
export class WorkingState {
  /** Holds this file, and others that belong to the workspace but not in it. Only its user can read it. */
  readonly folder: Uri;
  private readonly file: string;
  private readonly values: Map<string, unknown>;
  private hasWarned = false;

  constructor({ globalStorageUri, workspaceState }: ExtensionContext) {
    const place = (workspace.workspaceFile ?? workspace.workspaceFolders?.at(0)?.uri)?.fsPath ?? "";
    this.folder = Uri.joinPath(globalStorageUri, "workspaces", shortenToHash(place));
    this.file = Uri.joinPath(this.folder, "state.json").fsPath;
    const stored = read(this.file);
    this.values = stored ? new Map(Object.entries(stored)) : copyMemento(workspaceState);
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Each key has one user, who knows its type.
  get<Value>(key: string): Value | undefined {
    return this.values.get(key) as Value | undefined;
  }

  /** @param value Plain data. Undefined forgets the key. */
  set(key: string, value: unknown): void {
    if (JSON.stringify(value) === JSON.stringify(this.values.get(key))) return;
    this.values.set(key, value);
    this.write(this.file, Object.fromEntries(this.values));
  }

  getLarge(key: string): object | undefined {
    return read(this.locateLarge(key));
  }

  /** For a value such as a report, which gets a file of its own so that it is not written with every other change. */
  setLarge(key: string, value: object | undefined): void {
    if (value) this.write(this.locateLarge(key), value);
    else rmSync(this.locateLarge(key), { force: true });
  }

  private locateLarge(key: string): string {
    return path.join(this.folder.fsPath, `${shortenToHash(key)}.json`);
  }

  private write(file: string, value: object): void {
    try {
      const partial = `${file}.${process.pid}`;
      mkdirSync(this.folder.fsPath, { recursive: true, mode: 0o700 });
      writeFileSync(partial, JSON.stringify(value));
      renameSync(partial, file);
    } catch (error) {
      if (!this.hasWarned)
        warn(`Your open files and choices will be lost when this window closes. ${describeError(error)}`);
      this.hasWarned = true;
    }
  }
}

/** Any text or content, as a name that a file can have. */
export function shortenToHash(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

function read(file: string): object | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8")) as object;
  } catch {
    return undefined;
  }
}

/** Version 0.1.0 kept its choices there. */
function copyMemento(memento: Memento): Map<string, unknown> {
  return new Map(memento.keys().map((key) => [key, memento.get(key)]));
}
