/** Asking why a trace has its score, and following the explanation's links. */
import path from "node:path";
import { Selection, TextEditorRevealType, Uri, ViewColumn, window } from "vscode";
import type { ExplainInput, ExplainResult } from "../../operations/explain/spec";
import { LocateInTrace, type ShowInTrace } from "../../protocol/explanation";
import { GetDocumentTrace, PAGE_SCHEME } from "../../protocol/lsp";
import { FindLinkedTrace, type Outcome } from "../../protocol/operations";
import { openFeaturePage } from "../features/page";
import type { Behaviour, ShownResult } from "../operations/behaviour";
import { requestOperation } from "../operations/request";
import { toRange } from "../ranges";
import type { Services } from "../services";
import { currentDocument } from "./commands";

export async function explainTrace(services: Services): Promise<void> {
  const current = currentDocument(services);
  const uri = current.uri.toString();
  const shown = await services.server.client.sendRequest(GetDocumentTrace, { uri });
  const trace = shown.trace as NonNullable<ExplainInput["trace"]>;
  const named = { ...trace, id: path.basename(shown.file) };
  const which = current.uri.scheme === PAGE_SCHEME ? { ids: [trace.id] } : { trace: named, documentUri: uri };
  await requestOperation("explain", { given: { file: shown.file, ...which }, skipsForm: true });
}

export const explaining: Behaviour<ExplainInput, ExplainResult> = {
  start({ choices, server }, found) {
    const inView = server.status.lens?.probes.find(({ name }) => name === choices.view.probe)?.name;
    return Promise.resolve({ probeName: inView, ...found });
  },
  usedOnce: ["without"],
  reusesTab: ({ ids, trace }) => (ids ?? trace) !== undefined,
  steps: { show },
};

async function show(services: Services, shown: ShownResult, { trace, place, feature }: ShowInTrace): Promise<void> {
  const { choices, pages, server } = services;
  const outcome = shown.outcome as Outcome<ExplainResult>;
  const { result } = outcome;
  if (feature !== undefined && result.kind === "set") return openFeaturePage(services, feature);

  const { documentUri, trace: given } = trace ? {} : (outcome.input as ExplainInput);
  const uri = documentUri ?? (await server.client.sendRequest(FindLinkedTrace, findTrace(outcome, trace)));
  if (feature === undefined) choices.highlightProbe(result.probe);
  else choices.tintFeature(feature);
  const findEditor = () => window.visibleTextEditors.find((editor) => editor.document.uri.toString() === uri);
  if (!given) await pages.open(uri, true);
  else if (!findEditor())
    await window.showTextDocument(Uri.parse(uri), { viewColumn: ViewColumn.One, preserveFocus: true });
  if (!place) return;

  const range = toRange(await server.client.sendRequest(LocateInTrace, { uri, place, turns: given?.turns }));
  const editor = findEditor();
  if (!editor) return;
  editor.selection = new Selection(range.start, range.end);
  editor.revealRange(range, TextEditorRevealType.InCenterIfOutsideViewport);
}

/** The explained file is the first that the operation opened. */
function findTrace({ sets: [explained], result }: Outcome<ExplainResult>, trace: ShowInTrace["trace"]) {
  if (trace && "path" in trace) return trace;
  return {
    path: explained.path,
    key: explained.keys[trace?.index ?? 0],
    id: trace?.id ?? (result.kind === "trace" ? result.id : ""),
  };
}
