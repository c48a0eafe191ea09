import path from "node:path";
import { commands, type Disposable, EventEmitter, type TreeDataProvider, type TreeItem, Uri, window } from "vscode";
import {
  type Arrangement,
  FindInList,
  ListChanged,
  type ListedTrace,
  ListTraces,
  type TraceList as Content,
} from "../../protocol/files";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { describeError } from "../dialogs/messages";
import { describeList, isOrderOutdated, buildTraceItem, buildFileItem, buildRangeItem, type ListRange } from "./item";
import type { OpenFile, OpenFiles } from "./open-files";

export const LIST_VIEW = "tracescope.traces";

/** A longer list is folded into ranges of this many, and only those that are open are fetched. */
const RANGE_SIZE = 1000;

type Element = ListedTrace | ListRange | OpenFile;

/** The Traces view: a row for each open file where there are several, and the current one's traces, sorted and filtered. */
export class TraceList implements TreeDataProvider<Element> {
  private sortedAt = 0;
  private content?: Content;
  private drawing?: Promise<void>;
  private isStale = false;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly switched = new EventEmitter<void>();
  readonly onDidSwitchFile = this.switched.event;
  private readonly view = window.createTreeView(LIST_VIEW, { treeDataProvider: this, canSelectMany: true });

  constructor(
    private readonly server: Server,
    private readonly choices: Choices,
    private readonly files: OpenFiles,
    subscriptions: Disposable[],
  ) {
    const redraw = () => this.refresh();
    subscriptions.push(
      this.view,
      server.client.onNotification(ListChanged, redraw),
      server.onDidChangeFile((uri) => uri === this.file?.toString() && redraw()),
      ...[server.onDidChangeStatus, server.onDidRestart, choices.onDidChangeView].map((event) => event(redraw)),
    );
    this.refresh();
  }

  /** The current file. */
  get file(): Uri | undefined {
    const { current } = this.files;
    return current && Uri.parse(current.uri);
  }

  get order(): Arrangement["order"] {
    return this.files.current?.order ?? "File order";
  }

  get filter(): string {
    return this.files.current?.filter ?? "";
  }

  isOpen(file: Uri): boolean {
    return this.files.has(file.toString());
  }

  /** Fetches the list again, as a review hides it. */
  refresh(): void {
    if (this.file) void this.redraw();
  }

  get total(): number {
    return this.content?.total ?? 0;
  }

  async show(file: Uri): Promise<void> {
    if (file.toString() === this.file?.toString()) return this.drawing;
    this.files.use(file.toString());
    this.switched.fire();
    return this.redraw();
  }

  /** By default, the current file. The one that was used before it takes its place. */
  async close(uri = this.files.current?.uri): Promise<void> {
    const isCurrent = uri === this.files.current?.uri;
    if (uri !== undefined) this.files.close(uri);
    if (isCurrent) this.switched.fire();
    return this.redraw();
  }

  /** Choosing a sort order sorts the list again, by the scores that there are now. */
  rearrange(change: Partial<Pick<Arrangement, "order" | "filter">>): void {
    if (!this.files.current) return;
    this.files.change(this.files.current.uri, change);
    if (change.order) this.sortedAt++;
    void this.redraw();
  }

  /** The trace after or before a page, in the order on screen. From a page that is not listed, the first. */
  async neighbour(page: string, step: number): Promise<ListedTrace | null> {
    return this.file ? this.server.client.sendRequest(FindInList, { ...this.query(this.file), page, step }) : null;
  }

  isRow(element: unknown): element is ListedTrace {
    return typeof element === "object" && element !== null && "page" in element;
  }

  /** The selected traces, unless a row outside them was clicked. */
  findChosen(clicked: unknown): ListedTrace[] {
    const selected = this.view.selection.filter((element) => this.isRow(element));
    return this.isRow(clicked) && !selected.some(({ page }) => page === clicked.page) ? [clicked] : selected;
  }

  /** Moves the selection to a page's trace, and leaves the focus where it is. */
  async select(page: string): Promise<void> {
    const trace = this.view.visible && (await this.neighbour(page, 0).catch(() => null));
    // The list may be drawn again meanwhile, and then has nothing to select.
    if (trace) await this.view.reveal(trace, { select: true, focus: false }).then(undefined, () => undefined);
  }

  async getChildren(parent?: Element): Promise<Element[]> {
    if (!parent) return [...(this.files.all.length > 1 ? this.files.all : []), ...this.listTop()];
    const { file, content } = this;
    if (!file || !content || !("from" in parent)) return [];
    const range = parent.from === 0 ? content : await this.fetch(file, parent.from).catch(() => undefined);
    return [...(range?.traces ?? [])];
  }

  getParent(element: Element): Element | undefined {
    return "page" in element && (this.content?.matches ?? 0) > RANGE_SIZE ? this.getRange(element.place) : undefined;
  }

  getTreeItem(element: Element): TreeItem {
    if ("uri" in element) return buildFileItem(element, element.uri === this.files.current?.uri);
    return "page" in element ? buildTraceItem(element) : buildRangeItem(element);
  }

  /** The probe whose scores are shown. */
  private get probe() {
    const probes = this.server.status.lens?.probes ?? [];
    return probes.find(({ name }) => name === this.choices.view.probe) ?? probes.at(0);
  }

  private listTop(): readonly Element[] {
    const { matches = 0, traces = [] } = this.content ?? {};
    if (matches <= RANGE_SIZE) return traces;
    return Array.from({ length: Math.ceil(matches / RANGE_SIZE) }, (_, index) => this.getRange(index * RANGE_SIZE));
  }

  private getRange(place: number): ListRange {
    const from = place - (place % RANGE_SIZE);
    return { from, to: Math.min(from + RANGE_SIZE, this.content?.matches ?? 0), file: this.file?.toString() ?? "" };
  }

  private query(file: Uri) {
    return {
      uri: file.toString(),
      order: this.order,
      filter: this.filter,
      probe: this.probe?.name,
      sortedAt: this.sortedAt,
    };
  }

  private fetch(file: Uri, from: number): Promise<Content> {
    return this.server.client.sendRequest(ListTraces, { ...this.query(file), from, count: RANGE_SIZE });
  }

  /** One request at a time. Whatever changes while it is on the way is drawn by the next. */
  private redraw(): Promise<void> {
    this.isStale = true;
    return (this.drawing ??= this.drawUntilFresh().finally(() => (this.drawing = undefined)));
  }

  private async drawUntilFresh(): Promise<void> {
    while (this.isStale) {
      this.isStale = false;
      const { file, order, filter, probe } = this;
      try {
        this.content = file && (await this.fetch(file, 0));
        const shown = { name: path.basename(file?.fsPath ?? ""), order, filter, probe };
        this.view.message = this.content && describeList(this.content, shown);
      } catch (error) {
        [this.content, this.view.message] = [undefined, describeError(error)];
      }
      const contexts = {
        hasList: file !== undefined,
        isFiltered: filter !== "",
        isOrderOutdated: this.content && isOrderOutdated(this.content),
        hasUnknownLabels: this.content?.hasUnknownLabels,
      };
      for (const [name, value] of Object.entries(contexts))
        void commands.executeCommand("setContext", `tracescope.${name}`, value);
      this.changed.fire();
    }
  }
}
