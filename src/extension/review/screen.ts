import path from "node:path";
import {
  commands,
  ConfigurationTarget,
  type Tab,
  TabInputText,
  type TextEditor,
  ThemeColor,
  Uri,
  ViewColumn,
  type WebviewPanel,
  window,
  workspace,
} from "vscode";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { addressIn } from "../../protocol/pages";
import type { Act, VotingPanel, FromReview, Seat, ToReview } from "../../protocol/review";
import { reportFailure } from "../dialogs/messages";
import { toRange } from "../ranges";
import { getView } from "../results/column";
import { loadView } from "../webview";

/** What the screen's buttons do. */
interface Steps {
  vote(label: string): Promise<void>;
  amend(act: Act): Promise<void>;
  close(): Promise<void>;
  draw(): void;
}

const settings = () => workspace.getConfiguration("tracescope.review");
export const staysAfterVote = () => settings().get("stayAfterVote", false);

/** A review on screen: the trace's page on the left, with the keyboard, and the panel on the right. */
export class ReviewScreen {
  private panel?: WebviewPanel;
  private votingPanel?: VotingPanel;
  private editor?: TextEditor;
  private readonly evidence = window.createTextEditorDecorationType({
    borderColor: new ThemeColor("focusBorder"),
    borderStyle: "solid",
    borderWidth: "0 0 2px 0",
  });

  constructor(
    private readonly extensionUri: Uri,
    private readonly steps: Steps,
  ) {}

  async arrange({ uri, isAdjudicator }: Seat): Promise<void> {
    if (!isAdjudicator) await window.tabGroups.close(allTabs().filter((tab) => couldShowLabels(tab, Uri.parse(uri))));
    await commands.executeCommand("workbench.action.closeSidebar");
    await commands.executeCommand("vscode.setEditorLayout", {
      orientation: 0,
      groups: [{ size: 0.58 }, { size: 0.42 }],
    });
    this.panel ??= this.createPanel();
    this.panel.title = isAdjudicator ? "Adjudication" : "Review";
    this.panel.reveal(ViewColumn.Two, true);
  }

  /** The page that it replaces is closed, even where previews are turned off. */
  async showPage(page: string): Promise<void> {
    this.editor = await window.showTextDocument(Uri.parse(page), { viewColumn: ViewColumn.One, preview: true });
    await window.tabGroups.close(
      reviewPages().filter(({ isActive }) => !isActive),
      true,
    );
  }

  shows(page: string): boolean {
    return window.visibleTextEditors.some(({ document }) => document.uri.toString() === Uri.parse(page).toString());
  }

  draw(votingPanel: VotingPanel): void {
    this.votingPanel = votingPanel;
    void this.panel?.webview.postMessage({ votingPanel } satisfies ToReview);
    const { own, reveal } = votingPanel.sheet;
    const quotes = [own ?? [], reveal?.others ?? []].flat().flatMap((vote) => vote.evidence);
    this.editor?.setDecorations(
      this.evidence,
      quotes.flatMap(({ range }) => (range ? toRange(range) : [])),
    );
  }

  async close(): Promise<void> {
    this.evidence.dispose();
    this.panel?.dispose();
    await window.tabGroups.close(reviewPages());
  }

  private createPanel(): WebviewPanel {
    const place = { viewColumn: ViewColumn.Two, preserveFocus: true };
    const panel = window.createWebviewPanel("tracescope.review", "Review", place, { retainContextWhenHidden: true });
    panel.webview.onDidReceiveMessage((message: FromReview) => this.receive(message).catch(reportFailure));
    panel.onDidDispose(() => this.steps.close().catch(reportFailure));
    loadView(panel.webview, this.extensionUri, "review");
    return panel;
  }

  private async receive(message: FromReview): Promise<unknown> {
    const { steps, votingPanel } = this;
    if (message.kind === "ready" || !votingPanel) return steps.draw();
    switch (message.kind) {
      case "vote":
        return steps.vote(message.label);
      case "drop evidence":
        return steps.amend({ dropEvidence: message.index });
      case "command":
        return commands.executeCommand(`tracescope.${message.command}`);
      case "show":
        return window.showTextDocument(Uri.parse(votingPanel.sheet.page), {
          viewColumn: ViewColumn.One,
          selection: toRange(message.range),
        });
      case "edit guide":
        return window.showTextDocument(Uri.file(votingPanel.sheet.guideFile), { viewColumn: ViewColumn.One });
      case "toggle stay":
        await settings().update("stayAfterVote", !staysAfterVote(), ConfigurationTarget.Global);
        return this.showPage(votingPanel.sheet.page);
    }
  }
}

function allTabs(): Tab[] {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

function reviewPages(): Tab[] {
  return allTabs().filter(
    ({ input }) =>
      input instanceof TabInputText && input.uri.scheme === PAGE_SCHEME && addressIn(input.uri.query).hash !== null,
  );
}

/** Reports, other pages, and the dataset's own files, with its predictions and votes. What is unsaved stays. */
function couldShowLabels(tab: Tab, dataset: Uri): boolean {
  if (!(tab.input instanceof TabInputText)) return !["review", undefined].includes(getView(tab));
  const { scheme, fsPath } = tab.input.uri;
  const stem = path.join(path.dirname(dataset.fsPath), path.parse(dataset.fsPath).name);
  return scheme === PAGE_SCHEME || (fsPath.startsWith(stem) && !tab.isDirty);
}
