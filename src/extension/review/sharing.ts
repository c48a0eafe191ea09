/** The files that go into and come out of a review: vote bundles, and the export. */
import path from "node:path";
import { commands, Uri, window } from "vscode";
import { AddVotes, ExportReview, FindRecipients, type Outcome, SendVotes } from "../../protocol/review";
import { askForOutput, askWhereToSave } from "../dialogs/files";
import { inert, tell, warn } from "../dialogs/messages";
import { fileName } from "../dialogs/file-name";
import { findTraceFiles } from "../dialogs/trace-files";
import { ensureOpens } from "../list/commands";
import type { Services } from "../services";
import { askForDataset, chooseDataset, chooseDatasetInSight } from "./choose-dataset";
import { getName, introduceRater } from "./rater";
import { findReviewedDatasets } from "./review-files";

/** The name of a file, and its extension if its rows can be written in that format again. */
const REWRITABLE = /^(.*?)(?:(\.(?:jsonl?|ndjson|[ct]sv|parquet)(?:\.gz)?)|\.(?:xlsx|arrow|feather|eval|traj))?$/is;

/** A notification shows only its first line, so what was left out gets one of its own. */
function showOutcome({ message, warnings }: Outcome, buttons?: Parameters<typeof tell>[1]): void {
  tell(message, buttons);
  if (warnings.length > 0) warn(warnings.join(" "));
}

export async function exportReview(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDatasetInSight(services, clicked);
  if (!uri) return;
  const { fsPath } = Uri.parse(uri);
  const [, stem, extension = ".jsonl"] = REWRITABLE.exec(path.basename(fsPath)) ?? [];
  const defaultUri = Uri.file(path.join(path.dirname(fsPath), `${stem}.settled${extension}`));
  const out = await askForOutput({ title: "Export the Settled Labels", defaultUri });
  if (out) showOutcome(await services.server.client.sendRequest(ExportReview, { uri, out }));
}

const askForBundle = (uri: string, name: string) =>
  askWhereToSave([path.parse(fileName(uri)).name, name], "votes.json");

export async function shareReview(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDataset(services, clicked);
  const out = uri && (await askForBundle(uri, "review"));
  if (out) showOutcome(await services.server.client.sendRequest(SendVotes, { uri, out, hasVotes: false }));
}

export async function sendVotes(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDataset(services, clicked);
  const out =
    uri && (await introduceRater(services.server)) && (await askForBundle(uri, await getName(services.server)));
  if (out) showOutcome(await services.server.client.sendRequest(SendVotes, { uri, out, hasVotes: true }));
}

export async function addVotes(services: Services, clicked?: unknown): Promise<void> {
  const isBundle = clicked instanceof Uri && clicked.path.endsWith(".votes.json");
  const options = { title: "Add Votes", canSelectMany: true, filters: { Votes: ["json", "jsonl"] } };
  for (const { fsPath: file } of isBundle ? [clicked] : ((await window.showOpenDialog(options)) ?? [])) {
    const uri = clicked instanceof Uri && !isBundle ? clicked.toString() : await chooseRecipient(services, file);
    if (!uri || !(await ensureOpens(services, Uri.parse(uri)))) return;
    const outcome = await services.server.client.sendRequest(AddVotes, { uri, file });
    services.reviewFiles.announce(uri);
    const [button, command] = outcome.hasVotes
      ? ["Show the Summary", "showSummary"]
      : ["Start or Resume a Review", "review"];
    showOutcome(outcome, { [button]: () => commands.executeCommand(`tracescope.${command}`, Uri.parse(uri)) });
  }
}

/** The file itself says which review it belongs to, whatever is on screen. */
async function chooseRecipient({ server, list, review }: Services, file: string): Promise<string | undefined> {
  const [reviewed, nearby] = await Promise.all([findReviewedDatasets(), findTraceFiles()]);
  const known = [...reviewed, ...nearby, review.seat?.uri ?? [], list.file?.toString() ?? []].flat();
  const datasets = [...new Set(known.map((uri) => Uri.parse(uri).fsPath))];
  const found = (await server.client.sendRequest(FindRecipients, { file, datasets })).map((one) =>
    Uri.file(one).toString(),
  );
  if (found.length === 1) return found[0];
  return askForDataset(found.length > 0 ? found : reviewed, inert(`Which Dataset Is ${path.basename(file)} For?`));
}
