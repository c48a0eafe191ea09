/** The commands that take traces and their scores out of the editor. */
import path from "node:path";
import { Uri } from "vscode";
import { GetDocumentTrace } from "../../protocol/lsp";
import { askWhereToSave } from "../dialogs/files";
import { browse, listFilesAtHand } from "../dialogs/trace-files";
import { tell } from "../dialogs/messages";
import { isTraceRow } from "../list/selection";
import type { Behaviour } from "../operations/behaviour";
import { requestOperation } from "../operations/request";
import type { Services } from "../services";

/** A run that found nothing to write, or could not write it, has said so. */
export const tellWritten: Behaviour["finish"] = (_, { input, messages }) => {
  const file = input.html ?? input.out;
  if (typeof file === "string" && messages.some(({ text }) => text.startsWith("Wrote ")))
    tell(`Wrote ${path.basename(file)}.`);
};

/** @param clicked A row of the list or a document, where its menu was used. */
export async function shareTraces(services: Services, clicked?: unknown): Promise<void> {
  const traces = await findTraces(services, clicked);
  const html = await askWhereToSave(traces.words, "html");
  if (html === undefined) return;
  await requestOperation("inspect", { given: { ...traces.input, html, view: services.choices.view }, skipsForm: true });
}

/** The rows that are chosen in the list, or else the open trace, which may be a selection or a continuation. */
async function findTraces({ list, readings, server }: Services, clicked: unknown) {
  const rows = list.selection.findChosen(clicked);
  const uri = readings.current?.uri.toString();
  if (uri !== undefined && (clicked instanceof Uri || (rows.length < 2 && !isTraceRow(clicked)))) {
    const input = await server.client.sendRequest(GetDocumentTrace, { uri });
    return { input, words: [path.basename(Uri.parse(uri).path)] };
  }
  const file = list.file?.fsPath;
  if (file === undefined || rows.length === 0) throw new Error("Open a trace, or choose some in the list, first.");
  const ids = rows.map(({ id }) => id);
  return { input: { file, ids }, words: [path.parse(file).name, ids.length > 1 ? `${ids.length} traces` : ids[0]] };
}

export function exportScores(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  return exportTable(services, selection, { operation: "score", noun: "scores", extensions: ["csv", "parquet"] });
}

export function exportTokens(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  return exportTable(services, selection, { operation: "inspect", noun: "tokens", extensions: ["parquet"] });
}

async function exportTable(
  services: Services,
  selection: unknown,
  { operation, noun, extensions }: { operation: string; noun: string; extensions: [string, ...string[]] },
): Promise<void> {
  const uri = listFilesAtHand(services, selection).at(0) ?? (await browse()).at(0);
  if (uri === undefined) return;
  const file = Uri.parse(uri).fsPath;
  const out = await askWhereToSave([path.parse(file).name, noun], ...extensions);
  if (out !== undefined) await requestOperation(operation, { given: { file, out }, skipsForm: true });
}
