import { commands, type Event, ViewColumn, type WebviewPanel, window } from "vscode";
import type { Values } from "../../protocol/fields";
import { type ExportFormat, ExportResult, FindLinkedTrace, type Outcome } from "../../protocol/operations";
import type { FromResultPanel, ToResultPanel } from "../../protocol/result-panel";
import { listNamedTables, type TraceLink } from "../../protocol/sections";
import { offer } from "../dialogs/actions";
import { askWhereToSave } from "../dialogs/files";
import { inert, reportFailure, tell } from "../dialogs/messages";
import { VIEW_TYPE } from "../results/column";
import type { Services } from "../services";
import { loadView } from "../webview";
import type { Behaviour, ShownResult } from "./behaviour";

interface Again {
  readonly changeOptions: () => Promise<void>;
  readonly rerun: (changes: Values) => Promise<void>;
}

/** Each result gets a tab of its own, in the second column, so that its traces open beside it. */
export class ResultTab implements ShownResult {
  readonly onDidDispose: Event<void>;
  private readonly panel: WebviewPanel;
  private isWorking = false;
  private isClosed = false;

  constructor(
    private readonly services: Services,
    public outcome: Outcome,
    private readonly behaviour: Behaviour | undefined,
    private readonly again: Again,
  ) {
    this.panel = window.createWebviewPanel(VIEW_TYPE, inert(outcome.page.title), ViewColumn.Two, {
      retainContextWhenHidden: true,
      enableFindWidget: true,
    });
    this.onDidDispose = this.panel.onDidDispose;
    this.panel.onDidDispose(() => (this.isClosed = true));
    this.panel.webview.onDidReceiveMessage((message: FromResultPanel) => this.receive(message).catch(reportFailure));
    loadView(this.panel.webview, services.extensionUri, "result");
  }

  update(outcome: Outcome, { isWorking = false, reveal }: Partial<Omit<ToResultPanel, "page">> = {}): void {
    [this.outcome, this.isWorking] = [outcome, isWorking];
    if (!this.isClosed)
      void this.panel.webview.postMessage({ page: outcome.page, isWorking, reveal } satisfies ToResultPanel);
  }

  stopWorking(): void {
    if (this.isWorking) this.update(this.outcome);
  }

  private async receive(message: FromResultPanel): Promise<unknown> {
    switch (message.kind) {
      case "ready":
        return this.update(this.outcome, { isWorking: this.isWorking });
      case "open trace":
        return this.openTrace(message.trace);
      case "change options":
        return this.again.changeOptions();
      case "rerun":
        return this.again.rerun(message.changes);
      case "step":
        return this.behaviour?.steps?.[message.name](this.services, this, message.argument as never);
      case "export":
        return this.chooseExport();
      case "save plot":
        return this.save({ svg: message.svg }, "svg", message.name);
    }
  }

  private async openTrace({ set, index, id }: TraceLink): Promise<void> {
    const { server, pages, choices } = this.services;
    const stamp = this.outcome.sets.findLast(({ name }) => name === set);
    if (!stamp) throw new Error(`${set} is not one of this result's trace files.`);
    const page = await server.client.sendRequest(FindLinkedTrace, { path: stamp.path, key: stamp.keys[index], id });
    const probe = this.behaviour?.nameProbe?.(this.outcome.result);
    if (probe !== undefined && probe !== choices.view.probe) choices.highlightProbe(probe);
    // With no text on screen, a page opens in the first column, and would cover the result.
    if (this.panel.viewColumn === ViewColumn.One && !window.visibleTextEditors.some(({ viewColumn }) => viewColumn))
      await commands.executeCommand("workbench.action.newGroupLeft");
    await pages.open(page, true);
  }

  private chooseExport(): Promise<void> {
    return offer("Export the Result", "As which file", [
      { label: "HTML", description: "this page, in one file", run: () => this.save("html", "html") },
      { label: "JSON", description: "all its figures", run: () => this.save("json", "json") },
      ...listNamedTables(this.outcome.page).map(({ name }) => ({
        label: "CSV",
        description: inert(name),
        run: () => this.save({ table: name }, "csv", name),
      })),
    ]);
  }

  private async save(format: ExportFormat, extension: string, part?: string): Promise<void> {
    const { outcome } = this;
    const file = await askWhereToSave([outcome.page.title.toLowerCase(), part], extension);
    if (!file) return;
    await this.services.server.client.sendRequest(ExportResult, { outcome, file, format });
    tell(`Saved ${file}.`);
  }
}
