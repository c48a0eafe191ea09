import { existsSync } from "node:fs";
import { type Disposable, EventEmitter, Uri, workspace } from "vscode";

/** Votes come in bursts, from a bundle or a sync program. */
const SETTLING_MS = 300;

export const getReviewFolder = (dataset: string) => `${Uri.parse(dataset).fsPath}.reviews`;

export const isReviewed = (dataset: string) => existsSync(getReviewFolder(dataset));

const getDataset = (file: Uri) => file.with({ path: file.path.replace(/\.reviews\/[^/]*$/, "") }).toString();

/** The workspace's datasets that have a review, or votes. */
export async function findReviewedDatasets(): Promise<string[]> {
  const files = await workspace.findFiles("**/*.reviews/{review.json,*.jsonl}");
  return [...new Set(files.map(getDataset))].filter((dataset) => existsSync(Uri.parse(dataset).fsPath)).sort();
}

/** Notifies every view of a review when its votes, guide or plan have changed, whoever changed them. */
export class ReviewFiles {
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly changed = new EventEmitter<string>();
  /** With the dataset's URI. */
  readonly onDidChange = this.changed.event;

  constructor(subscriptions: Disposable[]) {
    const watcher = workspace.createFileSystemWatcher("**/*.reviews/*");
    const notice = (file: Uri) => this.announce(getDataset(file));
    subscriptions.push(
      watcher,
      ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((event) => event(notice)),
      workspace.onDidSaveTextDocument(({ uri }) => uri.path.includes(".reviews/") && notice(uri)),
    );
  }

  /** For this window's own changes, as nothing outside the workspace is watched. */
  announce(dataset: string): void {
    clearTimeout(this.timers.get(dataset));
    this.timers.set(
      dataset,
      setTimeout(() => this.changed.fire(dataset), SETTLING_MS),
    );
  }
}
