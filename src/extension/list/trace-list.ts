import path from "node:path";
import {
  commands,
  type Disposable,
  EventEmitter,
  type TreeDataProvider,
  type TreeItem,
  type Uri,
  window,
} from "vscode";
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
import { describeList, buildTraceItem, itemOfStretch, type Stretch } from "./item";

export const LIST_VIEW = "tracescope.traces";

/** A longer list is folded into stretches of this many, and only those that are open are fetched. */
const STRETCH = 1000;

type Element = ListedTrace | Stretch;

/** The Traces view: the traces of one file or folder, sorted and filtered. */
export class TraceList implements TreeDataProvider<Element> {
  file?: Uri;
  order: Arrangement["order"] = "File order";
  filter = "";
  private content?: Content;
  private drawing?: Promise<void>;
  private isStale = false;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly switched = new EventEmitter<void>();
  readonly onDidSwitchFile = this.switched.event;
  private readonly view = window.createTreeView(LIST_VIEW, { treeDataProvider: this });

  constructor(
    private readonly server: Server,
    private readonly choices: Choices,
    subscriptions: Disposable[],
  ) {
    const redraw = () => this.refresh();
    subscriptions.push(
      this.view,
      server.client.onNotification(ListChanged, redraw),
      server.onDidChangeFile((uri) => uri === this.file?.toString() && redraw()),
      ...[server.onDidChangeStatus, server.onDidRestart, choices.onDidChangeView].map((event) => event(redraw)),
    );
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
    [this.file, this.filter] = [file, ""];
    this.switched.fire();
    return this.redraw();
  }

  rearrange(change: Partial<Pick<Arrangement, "order" | "filter">>): void {
    Object.assign(this, change);
    void this.redraw();
  }

  /** The trace after or before a page, in the order on screen. From a page that is not listed, the first. */
  async neighbour(page: string, step: number): Promise<ListedTrace | null> {
    return this.file ? this.server.client.sendRequest(FindInList, { ...this.query(this.file), page, step }) : null;
  }

  /** Moves the selection to a page's trace, and leaves the focus where it is. */
  async select(page: string): Promise<void> {
    const trace = this.view.visible && (await this.neighbour(page, 0).catch(() => null));
    // The list may be drawn anew meanwhile, and then has nothing to select.
    if (trace) await this.view.reveal(trace, { select: true, focus: false }).then(undefined, () => undefined);
  }

  async getChildren(parent?: Element): Promise<Element[]> {
    const { file, content } = this;
    if (!file || !content || (parent && "page" in parent)) return [];
    if (parent?.from === 0 || (!parent && content.matches <= STRETCH)) return [...content.traces];
    if (parent) return [...((await this.fetch(file, parent.from).catch(() => undefined))?.traces ?? [])];
    return Array.from({ length: Math.ceil(content.matches / STRETCH) }, (_, index) => this.getStretch(index * STRETCH));
  }

  getParent(element: Element): Element | undefined {
    return "page" in element && (this.content?.matches ?? 0) > STRETCH ? this.getStretch(element.place) : undefined;
  }

  getTreeItem(element: Element): TreeItem {
    return "page" in element ? buildTraceItem(element) : itemOfStretch(element);
  }

  /** The probe whose scores are shown. */
  private get probe() {
    const probes = this.server.status.lens?.probes ?? [];
    return probes.find(({ name }) => name === this.choices.view.probe) ?? probes.at(0);
  }

  private getStretch(place: number): Stretch {
    const from = place - (place % STRETCH);
    return { from, to: Math.min(from + STRETCH, this.content?.matches ?? 0), file: this.file?.toString() ?? "" };
  }

  private query(file: Uri) {
    return { uri: file.toString(), order: this.order, filter: this.filter, probe: this.probe?.name };
  }

  private fetch(file: Uri, from: number): Promise<Content> {
    return this.server.client.sendRequest(ListTraces, { ...this.query(file), from, count: STRETCH });
  }

  /** One request at a time. Whatever changes while it is on the way is drawn by the next. */
  private redraw(): Promise<void> {
    this.isStale = true;
    return (this.drawing ??= this.drawUntilFresh().finally(() => (this.drawing = undefined)));
  }

  private async drawUntilFresh(): Promise<void> {
    while (this.isStale && this.file) {
      this.isStale = false;
      const { file, filter, probe } = this;
      try {
        this.content = await this.fetch(file, 0);
        this.view.message = describeList(this.content, path.basename(file.fsPath), filter, probe);
      } catch (error) {
        [this.content, this.view.message] = [undefined, describeError(error)];
      }
      const contexts = { hasList: true, isFiltered: filter !== "", hasUnknownLabels: this.content?.hasUnknownLabels };
      for (const [name, value] of Object.entries(contexts))
        void commands.executeCommand("setContext", `tracescope.${name}`, value);
      this.changed.fire();
    }
  }
}
