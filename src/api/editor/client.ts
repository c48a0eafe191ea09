import type { NotificationType, ProgressType, RequestType } from "vscode-jsonrpc";
import type { Diagnostic } from "vscode-languageserver-types";
import { ApproveDownload, ReadingIsSlow, type RequestParams, RequestToken } from "../../protocol/lsp";
import { ApproveReplacing } from "../../protocol/outputs";
import { cancellation, InputError } from "../../store/errors";
import type { Download } from "../../store/hub/repository";
import type { ApproveReplacement } from "../../store/output";
import { describeProgress, type Progress, type TaskContext } from "../../store/progress";
import { formatBytes } from "../../store/units";

/** Work that ends sooner than this is not worth a progress bar. */
const QUIET_MS = 300;

/** A job's first traces say little about its pace, so the estimate has to hold for ten seconds. */
const SLOW = { secondsLeft: 120, ticks: Math.round(10_000 / QUIET_MS) };

export type MessageKind = "error" | "warning" | "info";

/** It appears with its first report. */
export interface ProgressBar {
  /** Aborted by the bar's cancel button. */
  readonly signal: AbortSignal;
  report(percent: number, message: string): void;
  end(): void;
}

/** The editor at the other end: Trace Scope's extension, or any other. A transport supplies the abstract members. */
export abstract class Client {
  abstract readonly isExtension: boolean;

  /** Other editors would not know the message, so they do not get it. */
  abstract notify<Params>(type: NotificationType<Params>, params: Params): void;

  abstract request<Params, Result>(type: RequestType<Params, Result, void>, params: Params): Promise<Result>;

  /** Sends a part of a result that is still growing, under that result's id. */
  abstract sendPart<Part>(type: ProgressType<Part>, id: string, part: Part): void;

  abstract showMessage(kind: MessageKind, message: string): void;

  /** Undefined where the editor cannot ask. */
  abstract confirm(question: string, yes: string): Promise<boolean | undefined>;

  /** Replaces those of a document. */
  abstract showDiagnostics(uri: string, diagnostics: Diagnostic[]): void;

  protected abstract createProgressBar(): Promise<ProgressBar>;

  async approvesDownload({
    name,
    bytes,
    folder,
    purpose = "Trace Scope reads traces with it",
  }: Download): Promise<boolean> {
    const what = `${name} (${formatBytes(bytes)})`;
    const question = `Download ${what}?`;
    if (this.isExtension) {
      const detail = `${purpose}, on this machine. It is fetched once, into ${folder}. No trace is uploaded.`;
      return this.request(ApproveDownload, { question, detail });
    }
    const answer = await this.confirm(question, "Download");
    // A client that cannot ask is treated like the command line, which it was started from.
    if (answer === undefined) this.showMessage("info", `Downloading ${what}.`);
    return answer ?? true;
  }

  readonly approveReplacement: ApproveReplacement = async (file, loss) => {
    const isApproved = await this.request(ApproveReplacing, { file, loss }).catch(() => {
      throw new InputError(`${loss} Choose another name.`);
    });
    if (!isApproved) throw cancellation();
  };

  async provideToken(refusal: RequestParams<typeof RequestToken>): Promise<string | undefined> {
    return this.isExtension ? ((await this.request(RequestToken, refusal)) ?? undefined) : undefined;
  }

  /** Runs work behind a progress bar with a cancel button. The bar appears only if the work reports and takes a while. */
  async withProgress<Result>(
    outer: AbortSignal,
    work: (task: Required<TaskContext>) => Promise<Result>,
  ): Promise<Result> {
    const bar = await this.createProgressBar();
    let latest: Progress | undefined;
    let shown: Progress | undefined;
    let slowTicks = 0;
    const timer = setInterval(() => {
      slowTicks = latest?.precision === "exact" && (latest.secondsLeft ?? 0) >= SLOW.secondsLeft ? slowTicks + 1 : 0;
      if (slowTicks === SLOW.ticks) this.notify(ReadingIsSlow, {});
      if (!latest || latest === shown) return;
      bar.report(Math.floor((100 * latest.done) / latest.total), describeProgress(latest));
      shown = latest;
    }, QUIET_MS);
    try {
      return await work({
        signal: AbortSignal.any([outer, bar.signal]),
        onProgress: (progress) => (latest = progress),
      });
    } finally {
      clearInterval(timer);
      bar.end();
    }
  }
}
