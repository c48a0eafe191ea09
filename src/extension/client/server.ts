import { EventEmitter, type ExtensionContext, Uri, window, workspace } from "vscode";
import {
  CloseAction,
  ErrorAction,
  type ErrorHandler,
  LanguageClient,
  type NotificationType,
  type RequestParam,
  State,
  WorkDoneProgressCancelNotification,
} from "vscode-languageclient/node";
import { DescriptionsChanged } from "../../protocol/descriptions";
import { FileChanged } from "../../protocol/files";
import {
  ApproveDownload,
  Configure,
  type InitializationOptions,
  LensChanged,
  type LensStatus,
  RequestToken,
  SetView,
} from "../../protocol/lsp";
import type { Choices } from "../choices";
import { warn } from "../dialogs/messages";
import type { HubToken } from "./hub-token";
import { logWithoutKeys } from "./log";
import { ProgressBars } from "./progress";
import { buildServerEnvironment, type ProxySettings } from "./proxy";

/** The variables that the user has set for Trace Scope. A workspace cannot set any. */
export function serverEnvironment(): Record<string, string> {
  return { ...workspace.getConfiguration("tracescope").get<Record<string, string>>("environment") };
}

/** The library's alerts are for programmers, and come several to a crash. They go to the log alone. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The language server as the rest of the extension sees it. It is started on first need, and again after a crash. */
export class Server {
  readonly client: LanguageClient;
  status: LensStatus = {};
  /** Whether it has crashed too often to be restarted automatically. */
  isDown = false;
  private toldEstimate?: string;
  private readonly stopped = new EventEmitter<void>();
  private readonly restarted = new EventEmitter<void>();
  private readonly statusChanged = new EventEmitter<void>();
  private readonly reconfigured = new EventEmitter<void>();
  private readonly fileChanged = new EventEmitter<string>();
  private readonly descriptionsChanged = new EventEmitter<void>();
  readonly onDidStop = this.stopped.event;
  /** A new server knows of no open document. */
  readonly onDidRestart = this.restarted.event;
  readonly onDidChangeStatus = this.statusChanged.event;
  /** Readings from before this belong to another lens. */
  readonly onDidReconfigure = this.reconfigured.event;
  /** With the URI of a trace file that has other traces than before. */
  readonly onDidChangeFile = this.fileChanged.event;
  readonly onDidChangeDescriptions = this.descriptionsChanged.event;

  constructor(
    context: ExtensionContext,
    private readonly choices: Choices,
    hubToken: HubToken,
  ) {
    const bars = new ProgressBars((token) => this.notify(WorkDoneProgressCancelNotification.type, { token }));
    const { TRACESCOPE_INSPECT: port } = process.env;
    const args = [...(port ? [`--inspect=${port}`] : []), context.asAbsolutePath("dist/cli/main.js"), "lsp"];
    // One file for all of the user's windows, as what was seen in one is known in the others.
    const raterRecord = {
      file: Uri.joinPath(context.globalStorageUri, "rater-record.jsonl").fsPath,
      workspace: workspace.workspaceFolders?.at(0)?.uri.fsPath ?? "",
    };
    const options = {
      get env() {
        const http = workspace.getConfiguration().get<ProxySettings>("http", {});
        // In desktop VS Code this program is Electron, which the variable turns into plain Node.
        return { ...buildServerEnvironment(process.env, http, serverEnvironment()), ELECTRON_RUN_AS_NODE: "1" };
      },
    };
    const executable = { command: process.execPath, args, options };
    // With no document selector, the client syncs nothing by itself: DocumentSync decides what the server sees.
    this.client = new QuietClient("tracescope", "Trace Scope", executable, {
      ...logWithoutKeys(),
      initializationOptions: (): InitializationOptions => ({
        tracescope: { settings: choices.settings, view: choices.view, raterRecord },
      }),
      initializationFailedHandler: () => false,
      errorHandler: {
        // A write can meet a dead server before its exit is heard of. The library would then stop, and not restart it.
        error: (error, ...rest) => ("code" in error ? { action: ErrorAction.Continue } : policy.error(error, ...rest)),
        closed: async () => {
          const { action } = await policy.closed();
          this.isDown = action === CloseAction.DoNotRestart;
          if (this.isDown) this.stopped.fire();
          else warn("Trace Scope's server stopped, and is starting again.");
          return { action, handled: true };
        },
      },
      middleware: {
        handleWorkDoneProgress: (token, step, next) => {
          bars.handle(token, step);
          if (step.kind === "end") next(token, step);
        },
      },
    });
    // It gives up after five crashes in three minutes.
    const policy: ErrorHandler = this.client.createDefaultErrorHandler();

    let starts = 0;
    this.client.onDidChangeState(({ newState }) => {
      bars.endAll();
      this.setStatus({});
      if (newState === State.Starting) [starts, this.isDown] = [starts + 1, false];
      if (newState === State.Stopped) this.stopped.fire();
      if (newState === State.Running && starts > 1) this.restarted.fire();
    });
    this.client.onNotification(LensChanged, (status) => this.setStatus(status));
    this.client.onNotification(FileChanged, ({ uri }) => this.fileChanged.fire(uri));
    this.client.onNotification(DescriptionsChanged, () => this.descriptionsChanged.fire());
    this.client.onRequest(ApproveDownload, async ({ question, detail }) => {
      return (await window.showInformationMessage(question, { modal: true, detail }, "Download")) !== undefined;
    });
    this.client.onRequest(RequestToken, (refusal) => hubToken.provide(refusal));
    choices.onDidChangeView((view) => {
      if (this.hasSettings) this.notify(SetView, view);
    });
  }

  /** A notification that is lost to a crash needs no handling: the restart sends the state again. */
  notify<Params>(type: Pick<NotificationType<Params>, "method" | "_">, params: RequestParam<Params>): void {
    this.client.sendNotification(type.method, params).catch(() => undefined);
  }

  async reconfigure(): Promise<void> {
    if (!this.hasSettings) return;
    await this.client.sendRequest(Configure, this.choices.settings);
    this.reconfigured.fire();
  }

  /** A server that is still starting may have been sent the settings already, and so has to hear of a change too. */
  private get hasSettings(): boolean {
    return [State.Starting, State.Running].includes(this.client.state);
  }

  private setStatus(status: LensStatus): void {
    const estimate = status.device?.estimate;
    if (estimate && estimate !== this.toldEstimate) warn((this.toldEstimate = estimate));
    this.status = status;
    this.statusChanged.fire();
  }
}
