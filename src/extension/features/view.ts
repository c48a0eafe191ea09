import {
  commands,
  Disposable,
  EventEmitter,
  type Range,
  type TreeDataProvider,
  type TreeItem,
  TreeItemCheckboxState,
  window,
} from "vscode";
import type { FeatureOrder } from "../../protocol/features";
import { TakeExample } from "../../protocol/probes";
import { isCancellation, describeError, reportFailure } from "../dialogs/messages";
import type { Services } from "../services";
import { ChosenFeatures } from "./chosen";
import { buildFeatureItem, type Origin, remark, type Row } from "./items";
import type { FileRanking } from "./ranking";
import { chosenSection, comparisonSection, labelSection, traceSection } from "./sections";

const VIEW = "tracescope.features";

/** A selection that is being dragged, or a text that is being typed, changes many times a second. */
const SETTLE_MS = 150;

/** The Features view: the features of the current trace, of a comparison and of a ranking, and those that are chosen. */
export class FeaturesView implements TreeDataProvider<Row>, Disposable {
  readonly chosen: ChosenFeatures;
  ranking?: FileRanking;
  /** The page that the current trace is compared with. */
  private other?: string;
  private shown?: string;
  private timer?: NodeJS.Timeout;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = window.createTreeView(VIEW, { treeDataProvider: this, manageCheckboxStateManually: true });
  private readonly listeners: Disposable;

  constructor(private readonly services: Services) {
    const { server, readings, list } = services;
    this.chosen = new ChosenFeatures(services.state);
    let lens = server.status.lens?.fingerprint;
    this.listeners = Disposable.from(
      this.view,
      this.view.onDidChangeCheckboxState(({ items }) => items.forEach(([row, state]) => this.tick(row, state))),
      ...[this.chosen.onDidChange, server.onDidChangeDescriptions].map((event) => event(() => this.changed.fire())),
      readings.onDidChange(() => this.follow()),
      readings.onDidChangeCurrent(() => this.follow()),
      list.onDidChangeTreeData(() => this.follow()),
      window.onDidChangeTextEditorSelection(() => this.follow()),
      server.onDidChangeFile((uri) => uri === this.ranking?.file && this.show({ ranking: undefined })),
      server.onDidChangeStatus(() => {
        const { fingerprint = lens } = server.status.lens ?? {};
        if (fingerprint === undefined || fingerprint === lens) return;
        [lens, this.ranking] = [fingerprint, undefined];
        this.chosen.followLens(fingerprint);
      }),
    );
  }

  get order(): FeatureOrder {
    return this.services.state.get("feature order") ?? "contribution";
  }

  rankBy(order: FeatureOrder): void {
    this.services.state.set("feature order", order);
    this.changed.fire();
  }

  show(change: { ranking: FileRanking | undefined } | { other: string | undefined }): void {
    Object.assign(this, change);
    this.changed.fire();
  }

  async reveal(): Promise<void> {
    await commands.executeCommand(`${VIEW}.open`, { preserveFocus: true });
  }

  /** A document's text is copied now, as it may be closed by the time that a probe is trained. */
  async choose(indices: readonly number[], origin: Origin): Promise<void> {
    if ("file" in origin) return this.chosen.add(indices, { files: [origin.file], traces: [] });
    const { client } = this.services.server;
    const copies = await Promise.all(origin.documents.map((uri) => client.sendRequest(TakeExample, { uri })));
    this.chosen.add(indices, { files: [], traces: copies.map(({ turns }) => turns) });
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (!parent) return this.sections();
    if (parent.kind !== "section") return [];
    return parent
      .children()
      .catch((error: unknown) => (isCancellation(error) ? [] : [remark(describeError(error), "error")]));
  }

  getTreeItem(row: Row): TreeItem {
    return buildFeatureItem(row, (index) => this.chosen.has(index));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private sections(): Row[] {
    const { server, readings, list } = this.services;
    const { chosen, other, ranking, selection, order } = this;
    const { current } = readings;
    // New rows at the top would move the next box away from under the mouse, so the chosen ones go last.
    return [
      other !== undefined && comparisonSection(server, other, current),
      list.file && labelSection(server, ranking?.file === list.file.toString() ? ranking : undefined),
      current && traceSection(server, { document: current, selection, order, dataset: list.file?.toString() }),
      chosen.indices.length > 0 && chosenSection(server, chosen.indices),
    ].filter((section) => !!section);
  }

  private get selection(): Range | undefined {
    const editors = [window.activeTextEditor, ...window.visibleTextEditors];
    const selection = editors.find((editor) => editor?.document === this.services.readings.current)?.selection;
    return selection?.isEmpty ? undefined : selection;
  }

  /** Draws the view again if what it is about has changed. */
  private follow(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      const { readings, list } = this.services;
      const { current } = readings;
      const summary = readings.of(current)?.summary;
      const subject = JSON.stringify([
        current?.uri.toString(),
        current?.version,
        summary?.isComplete,
        summary?.curve?.name,
        summary?.curve?.score,
        this.selection,
        list.file?.toString(),
      ]);
      if (subject !== this.shown) this.changed.fire();
      this.shown = subject;
    }, SETTLE_MS);
  }

  private tick(row: Row, state: TreeItemCheckboxState): void {
    if (row.kind !== "feature") return;
    if (state === TreeItemCheckboxState.Unchecked) return this.chosen.remove([row.index]);
    this.choose([row.index], row.origin).catch((error: unknown) => {
      reportFailure(error);
      this.changed.fire();
    });
  }
}
