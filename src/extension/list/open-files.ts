import { existsSync } from "node:fs";
import { Uri } from "vscode";
import type { Arrangement } from "../../protocol/files";
import type { WorkingState } from "../working-state";

const KEY = "files";

/** Beyond this many, the one that was used longest ago is closed. */
const MOST_OPEN = 6;

export interface OpenFile extends Pick<Arrangement, "order" | "filter"> {
  readonly uri: string;
  /** The greatest is that of the current file. */
  readonly usedAt: number;
}

/** The trace files that are open, each with its own order and filter. One is current: it is listed, and commands work on it. */
export class OpenFiles {
  constructor(private readonly state: WorkingState) {
    this.keep(this.all.filter(({ uri }) => existsSync(Uri.parse(uri).fsPath)));
  }

  /** In the order in which they were opened. */
  get all(): readonly OpenFile[] {
    return this.state.get(KEY) ?? [];
  }

  get current(): OpenFile | undefined {
    return this.byUse.at(0);
  }

  has(uri: string): boolean {
    return this.all.some((file) => file.uri === uri);
  }

  /** Opens a file if need be, and makes it the current one. */
  use(uri: string): void {
    const usedAt = (this.current?.usedAt ?? 0) + 1;
    if (this.has(uri)) return this.change(uri, { usedAt });
    const dropped = this.byUse.slice(MOST_OPEN - 1);
    this.keep([
      ...this.all.filter((file) => !dropped.includes(file)),
      { uri, order: "File order", filter: "", usedAt },
    ]);
  }

  change(uri: string, change: Partial<OpenFile>): void {
    this.keep(this.all.map((file) => (file.uri === uri ? { ...file, ...change } : file)));
  }

  close(uri: string): void {
    this.keep(this.all.filter((file) => file.uri !== uri));
  }

  private get byUse(): OpenFile[] {
    return this.all.toSorted((a, b) => b.usedAt - a.usedAt);
  }

  private keep(files: readonly OpenFile[]): void {
    this.state.set(KEY, files);
  }
}
