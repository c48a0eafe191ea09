import path from "node:path";
import { commands, Uri, window, workspace } from "vscode";
import { GetDataset, ListDatasets, type OfferedDataset } from "../../protocol/datasets";
import { formatQuantity } from "../../protocol/wording";
import { askForFolder } from "../dialogs/files";
import { tell } from "../dialogs/messages";
import { requestOperation } from "../operations/request";
import type { Services } from "../services";

const runCommand = (name: string) => (subject: Uri) => commands.executeCommand(`tracescope.${name}`, subject);

/** Buttons, and what they do with the dataset. */
const NEXT_STEPS: Record<OfferedDataset["kind"], Record<string, (subject: Uri) => Thenable<unknown>>> = {
  traces: { "Start a Review": runCommand("review"), "List the Traces": runCommand("openTraces") },
  descriptions: { Import: runCommand("importDescriptions") },
  sycophancy: { "Measure Sycophancy": ({ fsPath }) => requestOperation("sycophancy", { given: { file: fsPath } }) },
  persona: { "Study a Persona": ({ fsPath }) => requestOperation("persona", { given: { questions: fsPath } }) },
};

/** The files are not opened automatically, since a labeller must not see their labels. */
export async function getDataset({ server }: Services): Promise<void> {
  const items = (await server.client.sendRequest(ListDatasets, {})).map((dataset) => ({
    label: dataset.name,
    detail: dataset.description,
    dataset,
  }));
  const dataset = (await window.showQuickPick(items, { title: "Get a Dataset", matchOnDetail: true }))?.dataset;
  if (!dataset) return;
  const parent = workspace.workspaceFolders?.at(0)?.uri ?? (await askForFolder("Where to Keep It"));
  if (!parent) return;
  const { name, origin, kind } = dataset;
  const folder = Uri.joinPath(parent, name).fsPath;
  const detail = `${origin}\n\nIt is checked against its hashes, and saved in ${folder}.`;
  if (!(await window.showInformationMessage(`Download ${name}?`, { modal: true, detail }, "Download"))) return;

  const files = await server.client.sendRequest(GetDataset, { name, folder });
  // The persona study takes its files as a folder.
  const subject = Uri.file(kind === "persona" ? folder : files[0]);
  const steps = Object.entries(NEXT_STEPS[kind]).map(([button, step]) => [button, () => step(subject)] as const);
  tell(`Saved ${formatQuantity(files.length, "file")} in ${path.basename(folder)}.`, Object.fromEntries(steps));
}
