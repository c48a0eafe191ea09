import { commands, type Event, ViewColumn, window } from "vscode";
import { AddJudge } from "../../protocol/asking";
import {
  BreakDown,
  ExportResult,
  FindResultPage,
  ForgetResult,
  type KeptResult,
  ListResultFields,
} from "../../protocol/probes";
import type { Method, TraceReference } from "../../protocol/report";
import { type FromResults, type Result, getResultTitle, type ToResults } from "../../protocol/results";
import { askWhereToSave } from "../dialogs/files";
import { inert, reportFailure, tell } from "../dialogs/messages";
import type { Services } from "../services";
import { loadView } from "../webview";
import { VIEW_TYPE } from "./column";
import { choosePredictions } from "./predictions";

/** What a result's buttons lead to, which only the command that made it knows. */
export interface NextSteps {
  readonly changeOptions: () => Promise<void>;
  readonly trainAtLayer?: (method: Method) => Promise<void>;
  readonly continueWork?: () => Promise<void>;
  readonly savePlot?: (name: string, svg: string) => Promise<void>;
  /** For a result that has other formats than the page. */
  readonly export?: (exportPage: () => Promise<void>) => Promise<void>;
  /** The probe to highlight with in a trace that is opened from the result. */
  readonly probe?: string;
}

export interface ResultTab {
  readonly update: (changes: Partial<ToResults>) => void;
  readonly onDidDispose: Event<void>;
}

/** Each result gets a tab of its own, in the second column, so that its traces open beside it. */
export function showResult(services: Services, { id, result: first }: KeptResult, next: NextSteps): ResultTab {
  const { server, pages, choices, extensionUri } = services;
  let result: Result = first;
  let isWorking = false;
  let isClosed = false;
  const panel = window.createWebviewPanel(VIEW_TYPE, inert(getResultTitle(result)), ViewColumn.Two, {
    retainContextWhenHidden: true,
    enableFindWidget: true,
  });
  const post = (message: ToResults) => void (isClosed || panel.webview.postMessage({ ...message, isWorking }));

  async function openTrace(trace: TraceReference): Promise<void> {
    const page = await server.client.sendRequest(FindResultPage, { id, trace });
    if (next.probe !== undefined && next.probe !== choices.view.probe) choices.highlightProbe(next.probe);
    // With no text on screen, a page opens in the first column, and would cover the result.
    if (panel.viewColumn === ViewColumn.One && !window.visibleTextEditors.some(({ viewColumn }) => viewColumn))
      await commands.executeCommand("workbench.action.newGroupLeft");
    await pages.open(page, true);
  }

  async function breakDown(): Promise<void> {
    const fields = await server.client.sendRequest(ListResultFields, { id });
    if (fields.length === 0) throw new Error("These traces have no other fields to break the figures down by.");
    const items = fields.map((field) => ({ label: inert(field), field }));
    const field = (await window.showQuickPick(items, { title: "Break Down by a Field" }))?.field;
    if (field === undefined) return;
    result = await server.client.sendRequest(BreakDown, { id, field });
    post({ result, field });
  }

  async function addJudge(): Promise<void> {
    const file = await choosePredictions();
    if (file !== undefined) post({ result: (result = await server.client.sendRequest(AddJudge, { id, file })) });
  }

  async function exportPage(): Promise<void> {
    const file = await askWhereToSave([getResultTitle(result).toLowerCase()], "html");
    if (!file) return;
    await server.client.sendRequest(ExportResult, { id, file });
    tell(`Saved the page to ${file}.`);
  }

  async function receive(message: FromResults): Promise<void> {
    switch (message.kind) {
      case "ready":
        return post({ result });
      case "open trace":
        return openTrace(message.trace);
      case "break down":
        return breakDown();
      case "add judge":
        return addJudge();
      case "export":
        return next.export ? next.export(exportPage) : exportPage();
      case "continue":
        return isWorking ? undefined : next.continueWork?.();
      case "save plot":
        return next.savePlot?.(message.name, message.svg);
      case "change options":
        return next.changeOptions();
      case "train at layer":
        return next.trainAtLayer?.(message.method);
    }
  }

  panel.webview.onDidReceiveMessage((message: FromResults) => receive(message).catch(reportFailure));
  panel.onDidDispose(() => {
    isClosed = true;
    server.notify(ForgetResult, { id });
  });
  loadView(panel.webview, extensionUri, "results");
  function update(changes: Partial<ToResults>): void {
    ({ result = result, isWorking = isWorking } = changes);
    post({ result });
  }
  return { update, onDidDispose: panel.onDidDispose };
}
