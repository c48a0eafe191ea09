import {
  type ClientCapabilities,
  type Connection,
  type Diagnostic,
  MessageType,
  type NotificationType,
  type ProgressType,
  type RequestType,
  ShowMessageNotification,
} from "vscode-languageserver/node";
import { Client, type MessageKind, type ProgressBar } from "../api/editor/client";

const MESSAGE_TYPES = { error: MessageType.Error, warning: MessageType.Warning, info: MessageType.Info } as const;

/** The editor at the other end of an LSP connection. */
export class LspClient extends Client {
  isExtension = false;
  capabilities: ClientCapabilities = {};

  constructor(private readonly connection: Connection) {
    super();
  }

  notify<Params>(type: NotificationType<Params>, params: Params): void {
    if (this.isExtension) void this.connection.sendNotification(type.method, params);
  }

  request<Params, Result>(type: RequestType<Params, Result, void>, params: Params): Promise<Result> {
    return this.connection.sendRequest<Result>(type.method, params);
  }

  sendPart<Part>(_type: ProgressType<Part>, id: string, part: Part): void {
    void this.connection.sendNotification("$/progress", { token: id, value: part });
  }

  showMessage(kind: MessageKind, message: string): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type: MESSAGE_TYPES[kind], message });
  }

  async confirm(question: string, yes: string): Promise<boolean | undefined> {
    if (!this.capabilities.window?.showMessage) return undefined;
    const answer = await this.connection.window.showInformationMessage(question, { title: yes }, { title: "Not now" });
    return answer?.title === yes;
  }

  showDiagnostics(uri: string, diagnostics: Diagnostic[]): void {
    void this.connection.sendDiagnostics({ uri, diagnostics });
  }

  protected async createProgressBar(): Promise<ProgressBar> {
    const button = new AbortController();
    const reporter = await this.connection.window.createWorkDoneProgress();
    reporter.token.onCancellationRequested(() => button.abort());
    let hasBegun = false;
    return {
      signal: button.signal,
      report(percent, message) {
        if (!hasBegun) reporter.begin("Trace Scope", 0, undefined, true);
        hasBegun = true;
        reporter.report(percent, message);
      },
      end: () => reporter.done(),
    };
  }
}
