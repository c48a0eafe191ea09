import path from "node:path";
import { commands, type Disposable, type TextDocument, type Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import type { FromChart, ToChart } from "../../protocol/chart";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { reportFailure } from "../dialogs/messages";
import type { Readings } from "../reading/readings";
import { columnOfResult } from "../results/column";
import { loadView } from "../webview";
import { ChartCursor } from "./cursor";
import { exportChart } from "./export";
import type { Overlays } from "./overlays";

const VIEW_TYPE = "tracescope.chart";

interface Sources {
  readonly server: Server;
  readonly readings: Readings;
  readonly choices: Choices;
  readonly overlays: Overlays;
  readonly extensionUri: Uri;
}

/** The accumulation chart beside the editor. It follows the current reading. */
export class ChartPanel {
  private panel?: WebviewPanel;
  private hasOpened = false;
  private readonly cursor: ChartCursor;

  constructor(
    private readonly sources: Sources,
    subscriptions: Disposable[],
  ) {
    const { server, readings, overlays } = sources;
    this.cursor = new ChartCursor(readings);
    subscriptions.push(
      this.cursor,
      readings.onDidChange(({ document, from }) => {
        // It opens by itself with the first reading. Once the user has closed it, it stays closed.
        if (!this.hasOpened && readings.of(document)?.summary?.curve && hasRoomBeside(document)) this.show();
        if (document === readings.current) this.sendReading(from);
      }),
      readings.onDidChangeCurrent(() => this.sendReading(0)),
      overlays.onDidChange(() => this.sendOverlay()),
      server.onDidChangeStatus(() => this.sendProbes()),
      window.onDidChangeTextEditorSelection(
        ({ textEditor }) => textEditor.document === readings.current && this.sendCursor(),
      ),
      window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => Promise.resolve(this.adopt(panel)),
      }),
    );
  }

  show(): void {
    if (this.panel) return this.panel.reveal(undefined, true);
    this.adopt(
      window.createWebviewPanel(VIEW_TYPE, "Accumulation Chart", {
        viewColumn: columnOfResult() ?? ViewColumn.Beside,
        preserveFocus: true,
      }),
    );
  }

  private adopt(panel: WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    this.hasOpened = true;
    loadView(panel.webview, this.sources.extensionUri, "chart");
    panel.webview.onDidReceiveMessage((message: FromChart) => this.receive(message).catch(reportFailure));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.cursor.point(undefined);
    });
  }

  private async receive(message: FromChart): Promise<void> {
    const { server, readings, choices, overlays } = this.sources;
    switch (message.kind) {
      case "ready":
        this.sendProbes();
        this.sendOverlay();
        return this.sendReading(0);
      case "point":
        return this.cursor.point(message.position);
      case "select":
        return this.cursor.select(message.position);
      case "choose probe":
        return choices.highlightProbe(message.name);
      case "add feature":
        return commands.executeCommand("tracescope.chartFeature");
      case "remove feature":
        return choices.dropFeature(message.index);
      case "add lens":
        return commands.executeCommand("tracescope.addSecondLens");
      case "remove lens":
        return overlays.compareWith(undefined);
      case "export SVG":
        return exportChart(server, readings, message.svg);
      case "export CSV":
        return exportChart(server, readings);
    }
  }

  private sendReading(from: number): void {
    const { current } = this.sources.readings;
    const reading = this.sources.readings.of(current);
    if (!current || !reading)
      return this.post({ kind: "blank", message: "Open a trace to see how its signal builds." });
    const { tokens, summary, failure, withheld } = reading;
    if (!summary) return this.post({ kind: "blank", message: failure ?? withheld ?? "Reading…" });
    const part = { from, tokens: tokens.slice(from), summary };
    this.post({ kind: "reading", key: current.uri.toString(), title: path.basename(current.uri.path), part });
    this.sendCursor();
  }

  private sendProbes(): void {
    this.post({ kind: "probes", names: this.sources.server.status.lens?.probes.map(({ name }) => name) ?? [] });
  }

  private sendOverlay(): void {
    this.post({ kind: "overlay", overlay: this.sources.overlays.current });
  }

  private sendCursor(): void {
    this.post({ kind: "cursor", position: this.cursor.position });
  }

  /** A hidden panel has no page. It asks for everything when it is shown again. */
  private post(message: ToChart): void {
    if (this.panel?.visible) void this.panel.webview.postMessage(message);
  }
}

/** The chart never covers a report by itself, and makes no third column, as it would beside the tour and a trace. */
function hasRoomBeside(trace: TextDocument): boolean {
  const column = window.visibleTextEditors.find(({ document }) => document === trace)?.viewColumn;
  return column === ViewColumn.One && !columnOfResult();
}
