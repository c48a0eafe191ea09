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
import { DrawnRows } from "./drawn-rows";
import { describeList, isOrderOutdated, buildTraceItem, buildFileItem, buildRangeItem, type ListRange } from "./item";
import type { OpenFile, OpenFiles } from "./open-files";
import { ListSelection } from "./selection";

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
  /** All that the tree showed when it was last drawn whole, but for its traces. */
  private outline?: string;
  private readonly drawn = new DrawnRows();
  private readonly changed = new EventEmitter<Element[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly switched = new EventEmitter<void>();
  readonly onDidSwitchFile = this.switched.event;
  private readonly view = window.createTreeView(LIST_VIEW, { treeDataProvider: this, canSelectMany: true });
  readonly selection = new ListSelection(this.view);

  constructor(
    private readonly server: Server,
    private readonly choices: Choices,
    private readonly files: OpenFiles,
    subscriptions: Disposable[],
  ) {
    const redraw = () => this.refresh();
    subscriptions.push(
      this.view,
      this.selection,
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

  select(page: string): Promise<void> {
    return this.selection.moveTo(() => this.neighbour(page, 0));
  }

  async getChildren(parent?: Element): Promise<Element[]> {
    const from = parent && "from" in parent ? parent.from : 0;
    const drawRows = () => this.drawn.add(from, this.fetchRows(from));
    if (parent) return "from" in parent ? [...(await drawRows())] : [];
    const files = this.files.all.length > 1 ? this.files.all : [];
    return [...files, ...(this.isFolded ? this.listRanges() : await drawRows())];
  }

  getParent(element: Element): Element | undefined {
    return "page" in element && this.isFolded ? this.getRange(element.place) : undefined;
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

  private get isFolded(): boolean {
    return (this.content?.matches ?? 0) > RANGE_SIZE;
  }

  private listRanges(): ListRange[] {
    const length = Math.ceil((this.content?.matches ?? 0) / RANGE_SIZE);
    return Array.from({ length }, (_, index) => this.getRange(index * RANGE_SIZE));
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

  private async fetchRows(from: number): Promise<readonly ListedTrace[]> {
    const { file, content } = this;
    const range = file && content && from > 0 ? await this.fetch(file, from).catch(() => undefined) : content;
    return range?.traces ?? [];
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
      await this.drawChanges();
    }
  }

  private async drawChanges(): Promise<void> {
    const outline = JSON.stringify([
      this.files.all.map(({ uri }) => uri),
      this.files.current?.uri,
      this.content?.matches,
    ]);
    const rows = outline === this.outline ? await this.drawn.update((from) => this.fetchRows(from)) : undefined;
    // When VS Code draws one selected row again, it shows the selected rows below it as unselected.
    if (!rows || rows.some((row) => this.selection.has(row))) {
      this.outline = outline;
      this.drawn.clear();
      this.selection.remember();
      this.changed.fire(undefined);
    } else if (rows.length > 0) this.changed.fire(rows);
  }
}
