import {
  type ClientCapabilities,
  type Connection,
  MessageType,
  type NotificationType,
  ShowMessageNotification,
} from "vscode-languageserver/node";
import { ApproveDownload, type RequestParams, RequestToken } from "../protocol/lsp";
import { ApproveReplacing } from "../protocol/outputs";
import { cancellation, InputError } from "../store/errors";
import type { Download } from "../store/hub/repository";
import type { ApproveReplacement } from "../store/output";
import { describeProgress, type Progress, type TaskContext } from "../store/progress";
import { formatBytes } from "../store/units";

/** Work that ends sooner than this is not worth a progress bar. */
const QUIET_MS = 300;

/** The other end of the connection: Trace Scope's extension, or any editor that speaks standard LSP. */
export class Client {
  isExtension = false;
  capabilities: ClientCapabilities = {};

  constructor(readonly connection: Connection) {}

  /** Other editors would not know the message, so they do not get it. */
  notify<Params>(type: NotificationType<Params>, params: Params): void {
    if (this.isExtension) void this.connection.sendNotification(type.method, params);
  }

  showMessage(type: MessageType, message: string): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type, message });
  }

  async approvesDownload({ name, bytes, folder }: Download): Promise<boolean> {
    const what = `${name} (${formatBytes(bytes)})`;
    const question = `Download ${what}?`;
    if (this.isExtension) {
      const detail = `Trace Scope reads traces with it, on this machine. It is fetched once, into ${folder}. No trace is uploaded.`;
      return this.connection.sendRequest(ApproveDownload, { question, detail });
    }
    if (this.capabilities.window?.showMessage) {
      const answer = await this.connection.window.showInformationMessage(
        question,
        { title: "Download" },
        { title: "Not now" },
      );
      return answer?.title === "Download";
    }
    // A client that cannot ask is treated like the command line, which it was started from.
    this.showMessage(MessageType.Info, `Downloading ${what}.`);
    return true;
  }

  readonly approveReplacement: ApproveReplacement = async (file, loss) => {
    const isApproved = await this.connection.sendRequest(ApproveReplacing, { file, loss }).catch(() => {
      throw new InputError(`${loss} Choose another name.`);
    });
    if (!isApproved) throw cancellation();
  };

  async provideToken(refusal: RequestParams<typeof RequestToken>): Promise<string | undefined> {
    return this.isExtension ? ((await this.connection.sendRequest(RequestToken, refusal)) ?? undefined) : undefined;
  }

  /** Runs work behind a progress bar with a cancel button. The bar appears only if the work reports and takes a while. */
  async withProgress<Result>(
    outer: AbortSignal,
    work: (task: Required<TaskContext>) => Promise<Result>,
  ): Promise<Result> {
    const button = new AbortController();
    const reporter = await this.connection.window.createWorkDoneProgress();
    reporter.token.onCancellationRequested(() => button.abort());
    let latest: Progress | undefined;
    let shown: Progress | undefined;
    const timer = setInterval(() => {
      if (!latest || latest === shown) return;
      const percent = Math.floor((100 * latest.done) / latest.total);
      if (!shown) reporter.begin("Trace Scope", 0, undefined, true);
      reporter.report(percent, describeProgress(latest));
      shown = latest;
    }, QUIET_MS);
    try {
      return await work({
        signal: AbortSignal.any([outer, button.signal]),
        onProgress: (progress) => (latest = progress),
      });
    } finally {
      clearInterval(timer);
      reporter.done();
    }
  }
}
