import type { Disposable, TreeView } from "vscode";
import type { ListedTrace } from "../../protocol/files";

export function isTraceRow(element: unknown): element is ListedTrace {
  return typeof element === "object" && element !== null && "page" in element;
}

/** The traces that are selected in the Traces view. */
export class ListSelection implements Disposable {
  /** While VS Code draws the tree again, its own selection lacks the rows that are not back yet. */
  private remembered: readonly ListedTrace[] = [];
  private moving = Promise.resolve();
  private readonly listener: Disposable;

  constructor(private readonly view: TreeView<unknown>) {
    this.listener = view.onDidChangeSelection(({ selection }) => (this.remembered = selection.filter(isTraceRow)));
  }

  private get rows(): readonly ListedTrace[] {
    const rows = this.view.selection.filter(isTraceRow);
    return this.view.visible && rows.length < this.remembered.length ? this.remembered : rows;
  }

  has(trace: ListedTrace): boolean {
    return this.rows.some(({ page }) => page === trace.page);
  }

  /** The selected traces, unless a row outside them was clicked. */
  findChosen(clicked: unknown): readonly ListedTrace[] {
    return isTraceRow(clicked) && !this.has(clicked) ? [clicked] : this.rows;
  }

  /** Selects a trace, after any earlier move, and leaves the focus where it is. */
  moveTo(find: () => Promise<ListedTrace | null>): Promise<void> {
    return (this.moving = this.moving.then(async () => {
      const trace = this.view.visible && (await find().catch(() => null));
      // While the page of a clicked row was opening, the user may have selected more rows.
      if (!trace || this.has(trace)) return;
      // The list may be drawn again meanwhile, and then has nothing to select.
      await this.view.reveal(trace, { select: true, focus: false }).then(undefined, () => undefined);
    }));
  }

  /** For before the tree is drawn again. A view in sight then reports the rows that have gone as a change. */
  remember(): void {
    this.remembered = this.rows;
  }

  dispose(): void {
    this.listener.dispose();
  }
}
