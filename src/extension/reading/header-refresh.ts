import { EventEmitter, type TextDocument, window } from "vscode";

/** VS Code waits up to half a second before it asks for CodeLenses. */
const RETRY_MS = 700;
/** It never asks where the user has turned them off. */
const MOST_TRIES = 5;

/**
 * VS Code drops a pending refresh of an editor's CodeLenses when that editor loses the focus, which would leave an old
 * score above a trace, or none. So the refresh is asked for again until it has happened.
 */
export class HeaderRefresh {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private stale = new Set<TextDocument>();
  private retry?: NodeJS.Timeout;

  request(): void {
    this.stale = new Set(window.visibleTextEditors.map(({ document }) => document));
    this.fire(MOST_TRIES);
  }

  markFresh(document: TextDocument): void {
    this.stale.delete(document);
  }

  dispose(): void {
    clearTimeout(this.retry);
    this.changed.dispose();
  }

  private fire(triesLeft: number): void {
    clearTimeout(this.retry);
    if (this.stale.size === 0 || triesLeft === 0) return;
    this.changed.fire();
    this.retry = setTimeout(() => this.fire(triesLeft - 1), RETRY_MS);
  }
}
