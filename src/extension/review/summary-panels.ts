import { commands, type Disposable, Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import { type FromReview, SummariseReview, type ToReview } from "../../protocol/review";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { inert, reportFailure } from "../dialogs/messages";
import { fileName } from "../dialogs/file-name";
import { loadView } from "../webview";
import type { ReviewFiles } from "./review-files";
import { resolveSources } from "./sources";

const VIEW_TYPE = "tracescope.summary";

interface Parts {
  readonly server: Server;
  readonly choices: Choices;
  readonly reviewFiles: ReviewFiles;
  readonly extensionUri: Uri;
}

/** The open summaries, one for each dataset. Each is counted again when its votes change, and when it comes into sight. */
export class SummaryPanels {
  private readonly panels = new Map<string, WebviewPanel>();
  private readonly requests = new Map<string, Promise<ToReview>>();

  constructor(
    private readonly parts: Parts,
    subscriptions: Disposable[],
  ) {
    const refresh = (uri: string) => this.refresh(uri).catch(reportFailure);
    subscriptions.push(
      parts.reviewFiles.onDidChange(refresh),
      parts.server.onDidChangeFile(refresh),
      window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state?: { uri: string }) =>
          Promise.resolve(state ? this.adopt(panel, state.uri) : void panel.dispose()),
      }),
    );
  }

  /** A summary that cannot be made gets no tab. */
  async show(uri: string): Promise<void> {
    const message = await this.fetch(uri, false);
    const open = this.panels.get(uri);
    open?.reveal();
    if (open) return void open.webview.postMessage(message);
    const title = inert(`Review of ${fileName(uri)}`);
    this.adopt(window.createWebviewPanel(VIEW_TYPE, title, ViewColumn.One, { enableFindWidget: true }), uri);
  }

  private adopt(panel: WebviewPanel, uri: string): void {
    this.panels.set(uri, panel);
    panel.onDidDispose(() => this.panels.delete(uri));
    // A page that was behind another tab is reloaded, and says again that it is ready.
    panel.webview.onDidReceiveMessage((message: FromReview) =>
      message.kind === "command"
        ? commands.executeCommand(`tracescope.${message.command}`, Uri.parse(uri))
        : this.refresh(uri).catch(reportFailure),
    );
    loadView(panel.webview, this.parts.extensionUri, "review");
  }

  private async refresh(uri: string): Promise<void> {
    if (!this.panels.get(uri)?.visible) return;
    const request = this.fetch(uri, true);
    this.requests.set(uri, request);
    const message = await request;
    if (this.requests.get(uri) === request) await this.panels.get(uri)?.webview.postMessage(message);
  }

  private async fetch(uri: string, mayReuse: boolean): Promise<ToReview> {
    const sources = await resolveSources(this.parts, uri);
    return { uri, summary: await this.parts.server.client.sendRequest(SummariseReview, { uri, sources, mayReuse }) };
  }
}
