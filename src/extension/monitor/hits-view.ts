import { existsSync } from "node:fs";
import path from "node:path";
import {
  commands,
  type Disposable,
  EventEmitter,
  RelativePattern,
  TextEditorRevealType,
  ThemeColor,
  type TreeDataProvider,
  type TreeItem,
  Uri,
  window,
  workspace,
} from "vscode";
import { describeTriage, FindPassage, type Triage, type TriagedHit } from "../../protocol/hits";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { addressIn } from "../../protocol/pages";
import type { Server } from "../client/server";
import { describeError, inert, reportFailure } from "../dialogs/messages";
import { toRange } from "../ranges";
import type { Pages } from "../reading/pages";
import type { BlindnessView } from "../review/blindness-view";
import { KeyRepeat } from "../review/key-repeat";
import { getName, introduceRater } from "../review/rater";
import type { ReviewFiles } from "../review/review-files";
import { findEditor } from "../review/screen";
import type { WorkingState } from "../working-state";
import { buildHitItem } from "./hit-item";
import { fetchTriage, type HitsSource, requestTriage } from "./hits-client";

const HITS_VIEW = "tracescope.hits";
const KEYS = "Y confirms, N rejects, U reopens, J and K step.";

interface Parts {
  readonly server: Server;
  readonly state: WorkingState;
  readonly pages: Pages;
  readonly blindness: BlindnessView;
  readonly reviewFiles: ReviewFiles;
}

/** It outlasts a reload. The decisions themselves are in the review's logs. */
interface Place {
  readonly file: string;
  /** The hit that was opened last, and the file that its page is in: the hits' own, or a dump. */
  readonly current?: { readonly id: string; readonly file: string };
}

/** One file of hits, the best first, and the steps through it. Its rows are the hits' ids. */
export class HitsView implements TreeDataProvider<string> {
  source?: HitsSource;
  private triage?: Triage;
  private hitsById = new Map<string, TriagedHit>();
  private watcher?: Disposable;
  private isBusy = false;
  /** Only the latest request's reply is drawn. */
  private requests = 0;
  private loading?: Promise<void>;
  private readonly keys = new KeyRepeat();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = window.createTreeView(HITS_VIEW, { treeDataProvider: this });
  private readonly passage = window.createTextEditorDecorationType({
    borderColor: new ThemeColor("focusBorder"),
    borderStyle: "solid",
    borderWidth: "0 0 2px 0",
  });

  constructor(
    private readonly parts: Parts,
    subscriptions: Disposable[],
  ) {
    const { server, blindness, reviewFiles } = parts;
    const refresh = () => void this.refresh();
    const follow = () => this.followEditor().catch(reportFailure);
    subscriptions.push(
      this.view,
      this.passage,
      { dispose: () => void this.watcher?.dispose() },
      server.onDidRestart(refresh),
      blindness.onDidToggle(refresh),
      reviewFiles.onDidChange((uri) => Uri.parse(uri).fsPath === this.file && refresh()),
      window.onDidChangeActiveTextEditor(follow),
      // After a reload, a page's text comes later than its editor.
      workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === PAGE_SCHEME && follow()),
    );
    this.watch();
    refresh();
  }

  get file(): string | undefined {
    return this.place?.file;
  }

  private get place(): Place | undefined {
    return this.parts.state.get("hits");
  }

  private get ids(): string[] {
    return this.triage?.hits.map(({ id }) => id) ?? [];
  }

  getChildren(parent?: string): string[] {
    return parent === undefined ? this.ids : [];
  }

  getParent(): undefined {
    return undefined;
  }

  getTreeItem(id: string): TreeItem {
    const hit = this.hitsById.get(id);
    return hit ? buildHitItem(hit) : {};
  }

  /** Lists a file's hits, and opens the first that is open. Undefined closes the view. */
  async show(file: string | undefined): Promise<void> {
    this.parts.state.set("hits", file === undefined ? undefined : { file });
    this.draw(undefined);
    this.watch();
    await this.refresh();
    if (file === undefined) return;
    await commands.executeCommand(`${HITS_VIEW}.focus`);
    const first = this.findNextOpen() ?? this.ids.at(0);
    if (first !== undefined) await this.open(first);
  }

  /** The page takes the focus by default: it replaces the one that had it, and with no focus the keys would do nothing. */
  async open(id: string, preserveFocus = false): Promise<void> {
    const { file } = this;
    if (file === undefined) return;
    const { page, range } = await this.parts.server.client.sendRequest(FindPassage, { file, id });
    this.parts.state.set("hits", { file, current: { id, file: addressIn(Uri.parse(page).query).file } });
    await this.parts.pages.open(page, preserveFocus);
    if (range) findEditor(page)?.revealRange(toRange(range), TextEditorRevealType.InCenterIfOutsideViewport);
    await this.followEditor();
  }

  async step(direction: 1 | -1): Promise<void> {
    const next = this.ids[this.ids.indexOf(this.findShown() ?? this.place?.current?.id ?? "") + direction] as
      string | undefined;
    if (next !== undefined) await this.open(next);
  }

  /** @param clicked By default the hit on screen, from which a decision then moves on. */
  async mark(how: "confirm" | "reject" | "reopen", clicked?: string): Promise<void> {
    const { server } = this.parts;
    const id = clicked ?? this.findShown();
    // A key that is held, or that comes while the last is being saved, would decide a hit that nobody has read.
    const wasBusy = this.isBusy;
    if ((clicked === undefined && (await this.keys.isRepeat(how))) || wasBusy || this.isBusy) return;
    if (id === undefined) return this.open(this.place?.current?.id ?? this.ids[0]);
    this.isBusy = true;
    try {
      if (!(await introduceRater(server))) return;
      const triage = await requestTriage(server, "markHits", {
        ...this.source,
        [how]: [id],
        rater: await getName(server),
      });
      this.requests++;
      this.draw(triage);
      const next = how !== "reopen" && id === this.findShown() ? this.findNextOpen(id) : undefined;
      if (next !== undefined) await this.open(next);
    } finally {
      this.isBusy = false;
    }
  }

  /** The watcher may ask again meanwhile, and then it is that reply which is drawn and waited for. */
  private async refresh(): Promise<void> {
    this.loading = this.load();
    for (let awaited; awaited !== this.loading;) await (awaited = this.loading);
  }

  private async load(): Promise<void> {
    const { file } = this;
    const request = ++this.requests;
    await commands.executeCommand("setContext", "tracescope.hasHits", file !== undefined);
    if (file === undefined || this.parts.blindness.isBlind) return this.draw(undefined);
    if (!existsSync(file)) return this.draw(undefined, "There are no hits yet.");
    try {
      const { source, triage } = await fetchTriage(this.parts.server, file);
      if (request !== this.requests) return;
      this.source = source;
      this.draw(triage);
      await this.followEditor();
    } catch (error) {
      if (request === this.requests) this.draw(undefined, describeError(error));
    }
  }

  private draw(triage: Triage | undefined, message?: string): void {
    this.triage = triage;
    this.hitsById = new Map(triage?.hits.map((hit) => [hit.id, hit]));
    const isUntouched = triage?.hits.every(({ status }) => status === "open");
    const lines = triage && [...describeTriage(triage), ...triage.problems, ...(isUntouched ? [KEYS] : [])];
    this.view.message = lines?.join(" ") ?? message;
    this.view.description = this.file && inert(path.basename(this.file));
    this.changed.fire();
  }

  /** The hits and a judge's predictions for them may be written by a scan that goes on, or in a terminal. */
  private watch(): void {
    const { file } = this;
    this.watcher?.dispose();
    if (file === undefined) return;
    const watcher = workspace.createFileSystemWatcher(new RelativePattern(Uri.file(path.dirname(file)), "*.jsonl"));
    const notice = ({ fsPath }: Uri) => path.basename(fsPath).startsWith(path.parse(file).name) && this.refresh();
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(notice);
    this.watcher = watcher;
  }

  /** The id of the hit whose page is in front, however it was opened. */
  private findShown(): string | undefined {
    const editors = [window.activeTextEditor ?? [], window.visibleTextEditors].flat();
    const page = editors.find(({ document }) => document.uri.scheme === PAGE_SCHEME)?.document.uri;
    if (!page) return undefined;
    const { file, id, hash } = addressIn(page.query);
    const isOwn = hash === null && [this.file, this.place?.current?.file].includes(file);
    return isOwn && this.hitsById.has(id) ? id : undefined;
  }

  /** Selects the hit on screen, underlines its passage, and gives it the keys. */
  private async followEditor(): Promise<void> {
    const [id, { file }] = [this.findShown(), this];
    await commands.executeCommand("setContext", "tracescope.isOnHit", id !== undefined);
    if (id === undefined || file === undefined) return;
    if (this.view.visible) await this.view.reveal(id, { focus: false });
    const { page, range } = await this.parts.server.client.sendRequest(FindPassage, { file, id });
    findEditor(page)?.setDecorations(this.passage, range ? [toRange(range)] : []);
  }

  /** The search wraps around the end of the list. */
  private findNextOpen(after?: string): string | undefined {
    const hits = this.triage?.hits ?? [];
    const from = hits.findIndex(({ id }) => id === after) + 1;
    return [...hits.slice(from), ...hits.slice(0, from)].find(({ status }) => status === "open")?.id;
  }
}
