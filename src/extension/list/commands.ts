import { commands, type Uri, window } from "vscode";
import { AwaitQuestion, FILTER_TERMS, OpenTraceFile, ORDERS } from "../../protocol/files";
import { askForFile, askForFolder } from "../dialogs/files";
import { reportFailure } from "../dialogs/messages";
import type { Services } from "../services";
import { answer } from "./mapping";
import { LIST_VIEW } from "./trace-list";

const EXTENSIONS = [
  "json",
  "jsonl",
  "ndjson",
  "csv",
  "tsv",
  "xlsx",
  "parquet",
  "arrow",
  "feather",
  "eval",
  "traj",
  "safetensors",
  "gz",
  "trace",
  "txt",
  "md",
];

export async function openTraceFile(services: Services, given?: Uri): Promise<void> {
  // From the view's menu, the argument is whichever row is selected.
  if (given?.scheme) return openTraces(services, given);
  const file = await askForFile("Open a Trace File", { "Trace files": EXTENSIONS });
  if (file) await openTraces(services, file);
}

export async function openTraceFolder(services: Services): Promise<void> {
  const folder = await askForFolder("Open a Folder of Traces");
  if (folder) await openTraces(services, folder);
}

/** Asks for what cannot be inferred from the file. False where the user gave up. */
export async function ensureOpens({ server }: Services, file: Uri): Promise<boolean> {
  for (;;) {
    const reply = await server.client.sendRequest(OpenTraceFile, { uri: file.toString(), insist: true });
    if (typeof reply === "boolean") return true;
    if (!(await answer(server, file, reply))) return false;
  }
}

export async function openTraces(services: Services, file: Uri): Promise<void> {
  if (!(await ensureOpens(services, file))) return;
  await services.list.show(file);
  await commands.executeCommand(`${LIST_VIEW}.focus`);
  answerLateQuestions(services, file).catch(reportFailure);
}

/** A long file is listed from its first rows on, and a row far down may still raise a question. */
async function answerLateQuestions({ server, list }: Services, file: Uri): Promise<void> {
  const uri = file.toString();
  for (;;) {
    const question = await server.client.sendRequest(AwaitQuestion, { uri });
    if (!question || list.file?.toString() !== uri || !(await answer(server, file, question))) return;
  }
}

export async function step({ list, pages, readings, review }: Services, direction: 1 | -1): Promise<void> {
  if (review.seat) return review.move(direction);
  const trace = await list.neighbour(readings.current?.uri.toString() ?? "", direction);
  if (trace) await pages.open(trace.page, true);
}

/** What has been scored is skipped, so running it again after a cancel goes on from there. */
export async function sort({ list }: Services): Promise<void> {
  const items = ORDERS.map((label) => ({
    label,
    description: label === list.order ? "current" : undefined,
  }));
  const picked = await window.showQuickPick(items, { title: "Sort the Traces" });
  if (picked) list.rearrange({ order: picked.label });
}

/** The list follows the typing, and Escape puts the earlier filter back. */
export async function filter({ list }: Services): Promise<void> {
  const before = list.filter;
  const typed = await window.showInputBox({
    title: "Filter the Traces",
    prompt: `Words or "a phrase" anywhere in a trace. Also ${FILTER_TERMS}.`,
    value: before,
    validateInput: (text) => {
      list.rearrange({ filter: text.trim() });
      return undefined;
    },
  });
  list.rearrange({ filter: typed?.trim() ?? before });
}
