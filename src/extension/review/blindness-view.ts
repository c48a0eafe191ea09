import {
  commands,
  type Disposable,
  EventEmitter,
  StatusBarAlignment,
  type Tab,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  Uri,
  window,
} from "vscode";
import { type Blindness, BlindnessChanged, GetBlindness, type ReviewProgress } from "../../protocol/review";
import { formatCount } from "../../protocol/wording";
import type { Server } from "../client/server";
import { inert, reportFailure, warn } from "../dialogs/messages";
import { fileName } from "../dialogs/file-name";
import type { WorkingState } from "../working-state";
import { listTabs, showsLabels } from "./tabs";

export const PROGRESS_VIEW = "tracescope.progress";

export const describeProgress = ({ voted, total }: ReviewProgress) => `${formatCount(voted)} of ${formatCount(total)}`;

/** Shows which reviews keep this window blind. The server decides that, and hides all that it serves. */
export class BlindnessView implements TreeDataProvider<ReviewProgress> {
  unfinished: Blindness["unfinished"] = [];
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly toggled = new EventEmitter<void>();
  readonly onDidToggle = this.toggled.event;
  private readonly item = window.createStatusBarItem("tracescope.review", StatusBarAlignment.Left);

  constructor(
    private readonly server: Server,
    private readonly state: WorkingState,
    subscriptions: Disposable[],
  ) {
    this.item.name = "Blind Review";
    this.item.tooltip = "Labels and scores are hidden until your queue is done. Click to resume.";
    this.item.command = "tracescope.resumeReview";
    subscriptions.push(
      this.item,
      window.registerTreeDataProvider(PROGRESS_VIEW, this),
      server.client.onNotification(BlindnessChanged, (blindness) => this.show(blindness)),
      window.tabGroups.onDidChangeTabs(({ opened }) => this.refuse(opened)),
    );
  }

  get isBlind(): boolean {
    return this.unfinished.length > 0;
  }

  /** Only a window that was blind starts the server to ask. */
  restore(): void {
    if (this.state.get("wasBlind")) this.fetch().catch(reportFailure);
  }

  async fetch(): Promise<void> {
    this.show(await this.server.client.sendRequest(GetBlindness, {}));
  }

  getChildren(): ReviewProgress[] {
    return [...this.unfinished];
  }

  getTreeItem(review: ReviewProgress): TreeItem {
    return {
      label: inert(fileName(review.uri)),
      description: `${describeProgress(review)} voted`,
      iconPath: new ThemeIcon("eye-closed"),
      command: { command: "tracescope.resumeReview", title: "Resume", arguments: [Uri.parse(review.uri)] },
    };
  }

  private show({ unfinished }: Blindness): void {
    const wasBlind = this.isBlind;
    this.unfinished = unfinished;
    this.item.text = `$(eye-closed) Review: ${unfinished.map(describeProgress).join(", ")}`;
    if (this.isBlind) this.item.show();
    else this.item.hide();
    this.changed.fire();
    this.state.set("wasBlind", this.isBlind || undefined);
    if (this.isBlind === wasBlind) return;
    void commands.executeCommand("setContext", "tracescope.isReviewing", this.isBlind);
    void window.tabGroups.close(this.selectRevealing(listTabs()));
    this.toggled.fire();
  }

  private selectRevealing(tabs: readonly Tab[]): Tab[] {
    return tabs.filter((tab) => this.unfinished.some(({ uri }) => showsLabels(tab, uri)));
  }

  private refuse(opened: readonly Tab[]): void {
    const tabs = this.selectRevealing(opened);
    if (tabs.length === 0) return;
    void window.tabGroups.close(tabs);
    warn(`${tabs[0].label} could show labels, so it stays closed while you review.`, {
      "Show the Labels…": () => commands.executeCommand("tracescope.showLabels"),
    });
  }
}
