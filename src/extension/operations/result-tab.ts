import { randomUUID } from "node:crypto";
import { commands, type Event, EventEmitter, ViewColumn, type WebviewPanel, window } from "vscode";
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
import { highlightWith } from "./result-probe";
import { hashProbeFile, type ResultProbe, type SavedResult, type TabPlace } from "./saved-results";

interface Again {
  readonly changeOptions: (values: Values) => Promise<void>;
  readonly rerun: (values: Values) => Promise<void>;
}

/** Each result gets a tab of its own, in the second column, so that its traces open beside it. It is saved until the tab is closed. */
export class ResultTab implements ShownResult {
  readonly onDidDispose: Event<void>;
  private readonly released = new EventEmitter<void>();
  /** It was closed or taken over, so the result that is on its way is no longer wanted. */
  readonly onDidRelease = this.released.event;
  outcome: Outcome;
  private values: Values;
  private probe?: ResultProbe;
  private readonly id: string;
  private readonly panel: WebviewPanel;
  private isWorking = false;
  private isClosed = false;

  constructor(
    private readonly services: Services,
    { outcome, values, probe }: SavedResult,
    private readonly behaviour: Behaviour | undefined,
    private readonly again: Again,
    /** Where it was in an earlier window. */
    place?: TabPlace,
  ) {
    [this.outcome, this.values, this.probe, this.id] = [outcome, values, probe, place?.id ?? randomUUID()];
    this.panel = window.createWebviewPanel(
      VIEW_TYPE,
      inert(outcome.page.title),
      { viewColumn: place?.viewColumn ?? ViewColumn.Two, preserveFocus: place !== undefined },
      { retainContextWhenHidden: true, enableFindWidget: true },
    );
    // A new probe joins its lens only after its report is shown.
    const lensListener = services.server.onDidChangeStatus(() => {
      if (this.probe && !this.probe.lens && services.server.status.lens) this.keep();
    });
    this.onDidDispose = this.panel.onDidDispose;
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      this.released.fire();
      lensListener.dispose();
      services.savedResults.forget(this.id);
    });
    this.notePlace();
    this.panel.onDidChangeViewState(() => this.notePlace());
    this.panel.webview.onDidReceiveMessage((message: FromResultPanel) => this.receive(message).catch(reportFailure));
    loadView(this.panel.webview, services.extensionUri, "result");
  }

  update(outcome: Outcome, { isWorking = false, reveal }: Partial<Omit<ToResultPanel, "page">> = {}): void {
    [this.outcome, this.isWorking] = [outcome, isWorking];
    if (this.isClosed) return;
    this.panel.title = inert(outcome.page.title);
    this.post(reveal);
    if (!isWorking) this.keep();
  }

  /** Comes to the front, for the result of other values. The run that was filling it is stopped. */
  takeOver(values: Values): void {
    this.values = values;
    this.released.fire();
    this.panel.reveal(undefined, true);
  }

  stopWorking(): void {
    if (this.isWorking) this.update(this.outcome);
  }

  private post(reveal?: string): void {
    const message: ToResultPanel = { page: this.outcome.page, isWorking: this.isWorking, reveal };
    void this.panel.webview.postMessage(message);
  }

  private keep(): void {
    const { server, savedResults } = this.services;
    const { outcome, values, behaviour } = this;
    const file = this.probe?.file ?? behaviour?.locateProbe?.(outcome, server.status.lens);
    if (file !== undefined) {
      const lens = server.status.lens?.probeFiles.includes(file) ? server.status.lens.name : undefined;
      this.probe = { file, hash: this.probe?.hash ?? hashProbeFile(file), lens: this.probe?.lens ?? lens };
    }
    const saved = { outcome, values, probe: this.probe };
    savedResults.keep(this.id, saved);
    if (behaviour?.makesProbe) savedResults.keepTraining(saved);
  }

  private notePlace(): void {
    const { viewColumn = ViewColumn.Two, visible } = this.panel;
    this.services.savedResults.place({ id: this.id, viewColumn, isVisible: visible });
  }

  private async receive(message: FromResultPanel): Promise<unknown> {
    switch (message.kind) {
      case "ready":
        return this.post();
      case "open trace":
        return this.openTrace(message.trace);
      case "change options":
        return this.again.changeOptions(this.values);
      case "rerun":
        return this.again.rerun((this.values = { ...this.values, ...message.changes }));
      case "step":
        return this.behaviour?.steps?.[message.name](this.services, this, message.argument as never);
      case "export":
        return this.chooseExport();
      case "save plot":
        return this.save({ svg: message.svg }, "svg", message.name);
    }
  }

  private async openTrace({ set, index, id }: TraceLink): Promise<void> {
    const { server, pages } = this.services;
    const stamp = this.outcome.sets.findLast(({ name }) => name === set);
    if (!stamp) throw new Error(`${set} is not one of this result's trace files.`);
    const page = await server.client.sendRequest(FindLinkedTrace, { path: stamp.path, key: stamp.keys[index], id });
    if (this.probe) await highlightWith(this.services, this.probe);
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
