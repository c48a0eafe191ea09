/** What comes out of a review: the summary, the export, and files of votes. */
import path from "node:path";
import { commands, Uri, ViewColumn, window } from "vscode";
import {
  AddVotes,
  ExportReview,
  type FromReview,
  type Outcome,
  SendVotes,
  SummariseReview,
  type ToReview,
} from "../../protocol/review";
import { askForOutput, askWhereToSave } from "../dialogs/files";
import { inert, tell, warn } from "../dialogs/messages";
import { fileName } from "../dialogs/trace-files";
import { ensureOpens } from "../list/commands";
import type { Services } from "../services";
import { loadView } from "../webview";
import { raterName } from "./rater";
import { resolveSources } from "./sources";
import { datasetInQuestion, enterReview } from "./start";

/** The name of a file, and its extension if its rows can be written in that format again. */
const REWRITABLE = /^(.*?)(?:(\.(?:jsonl?|ndjson|[ct]sv|parquet)(?:\.gz)?)|\.(?:xlsx|arrow|feather|eval|traj))?$/is;

/** It shows labels, so a rater's review is closed first. */
async function unblinded(services: Services, clicked?: unknown): Promise<string | undefined> {
  const uri = await datasetInQuestion(services, clicked);
  if (uri && services.review.seat?.isAdjudicator === false) await services.review.close();
  return uri;
}

/** A notification shows only its first line, so what was left out gets one of its own. */
function showOutcome({ message, warnings }: Outcome, buttons?: Parameters<typeof tell>[1]): void {
  tell(message, buttons);
  if (warnings.length > 0) warn(warnings.join(" "));
}

export async function showSummary(services: Services, clicked?: unknown): Promise<void> {
  const uri = await unblinded(services, clicked);
  if (!uri) return;
  const summary = await services.server.client.sendRequest(SummariseReview, {
    uri,
    sources: await resolveSources(services, uri),
  });
  const panel = window.createWebviewPanel("tracescope.summary", inert(`Review of ${summary.dataset}`), ViewColumn.One, {
    enableFindWidget: true,
  });
  panel.webview.onDidReceiveMessage((message: FromReview) =>
    message.kind === "command"
      ? commands.executeCommand(`tracescope.${message.command}`, Uri.parse(uri))
      : panel.webview.postMessage({ summary } satisfies ToReview),
  );
  loadView(panel.webview, services.extensionUri, "review");
}

export async function exportReview(services: Services, clicked?: unknown): Promise<void> {
  const uri = await unblinded(services, clicked);
  if (!uri) return;
  const { fsPath } = Uri.parse(uri);
  const [, stem, extension = ".jsonl"] = REWRITABLE.exec(path.basename(fsPath)) ?? [];
  const defaultUri = Uri.file(path.join(path.dirname(fsPath), `${stem}.settled${extension}`));
  const out = await askForOutput({ title: "Export the Settled Labels", defaultUri });
  if (out) showOutcome(await services.server.client.sendRequest(ExportReview, { uri, out }));
}

export async function sendVotes(services: Services, clicked?: unknown): Promise<void> {
  const uri = await datasetInQuestion(services, clicked);
  const rater = uri && (services.review.seat?.rater ?? (await raterName()));
  const out = rater && (await askWhereToSave([path.parse(fileName(uri)).name, rater], "votes.json"));
  if (out) showOutcome(await services.server.client.sendRequest(SendVotes, { uri, rater, out }));
}

export async function addVotes(services: Services, clicked?: unknown): Promise<void> {
  const isVoteBundle = clicked instanceof Uri && clicked.path.endsWith(".votes.json");
  const options = { title: "Add Votes", canSelectMany: true, filters: { Votes: ["json", "jsonl"] } };
  const files = isVoteBundle ? [clicked] : await window.showOpenDialog(options);
  const uri = files && (await datasetInQuestion(services, isVoteBundle ? undefined : clicked));
  if (!uri || !(await ensureOpens(services, Uri.parse(uri)))) return;
  for (const { fsPath: file } of files) {
    const { message, warnings } = await services.server.client.sendRequest(AddVotes, { uri, file });
    showOutcome(
      { message: `${path.basename(file)}: ${message}`, warnings },
      {
        "Start or Resume a Review": () => enterReview(services, false, Uri.parse(uri)),
      },
    );
  }
  if (services.review.seat?.uri === uri) services.review.refresh();
  await services.disputes.refresh();
}
