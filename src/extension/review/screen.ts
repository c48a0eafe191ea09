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
import { loadView } from "../webview";
import { closeRevealingTabs, listTabs } from "./tabs";

/** What the screen's buttons do. */
interface Steps {
  vote(label: string): Promise<void>;
  amend(act: Act): Promise<void>;
  editGuide(): Promise<void>;
  pause(): Promise<void>;
  draw(): void;
}

const settings = () => workspace.getConfiguration("tracescope.review");
export const staysAfterVote = () => settings().get("stayAfterVote", false);

/** A review on screen: the trace's page on the left, with the keyboard, and the panel on the right. */
export class ReviewScreen {
  private panel?: WebviewPanel;
  private votingPanel?: VotingPanel;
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
    if (!isAdjudicator) {
      await closeRevealingTabs(uri);
      await commands.executeCommand("workbench.action.closeSidebar");
    }
    await commands.executeCommand("vscode.setEditorLayout", {
      orientation: 0,
      groups: [{ size: 0.58 }, { size: 0.42 }],
    });
    this.panel ??= this.createPanel();
    this.panel.title = isAdjudicator ? "Adjudication" : "Review";
    this.panel.reveal(ViewColumn.Two, true);
  }

  /** The page that it replaces is closed, even where previews are turned off. */
  async showPage(page: string, preserveFocus = false): Promise<void> {
    await window.showTextDocument(Uri.parse(page), { viewColumn: ViewColumn.One, preview: true, preserveFocus });
    await window.tabGroups.close(
      reviewPages().filter(({ isActive }) => !isActive),
      true,
    );
  }

  /** Not while the keyboard is in another trace, which a key or a note would seem to be about. */
  shows(page: string): boolean {
    const [editor, active] = [findEditor(page), window.activeTextEditor?.document];
    return !!editor && (active === editor.document || active?.uri.scheme !== PAGE_SCHEME);
  }

  draw(votingPanel: VotingPanel): void {
    this.votingPanel = votingPanel;
    void this.panel?.webview.postMessage({ votingPanel } satisfies ToReview);
    const { own, reveal } = votingPanel.sheet;
    const quotes = [own ?? [], reveal?.others ?? []].flat().flatMap((vote) => vote.evidence);
    findEditor(votingPanel.sheet.page)?.setDecorations(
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
    panel.onDidDispose(() => this.steps.pause().catch(reportFailure));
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
        return steps.editGuide();
      case "show trace":
        return this.showPage(votingPanel.sheet.page);
      case "toggle stay":
        await settings().update("stayAfterVote", !staysAfterVote(), ConfigurationTarget.Global);
        return this.showPage(votingPanel.sheet.page);
    }
  }
}

export function findEditor(page: string): TextEditor | undefined {
  return window.visibleTextEditors.find(({ document }) => document.uri.toString() === Uri.parse(page).toString());
}

export async function editGuide(file: string): Promise<void> {
  await window.showTextDocument(Uri.file(file), { viewColumn: ViewColumn.One, preview: false });
}

function reviewPages(): Tab[] {
  return listTabs().filter(
    ({ input }) =>
      input instanceof TabInputText && input.uri.scheme === PAGE_SCHEME && addressIn(input.uri.query).hash !== null,
  );
}
