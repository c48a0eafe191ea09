import { existsSync } from "node:fs";
import path from "node:path";
import { Uri, window, workspace } from "vscode";
import type { FineTuneInput, FineTuning } from "../../studies/fine-tuning/spec";
import { askForFile, requireTrustedFolder } from "../dialogs/files";
import type { FormField } from "../dialogs/form";
import { offerRetry, tell } from "../dialogs/messages";
import { chooseFiles } from "../dialogs/trace-files";
import { switchTo } from "../lenses/switch";
import type { Behaviour } from "../operations/behaviour";
import { toUris } from "../operations/form-fields";
import { requestOperation } from "../operations/request";
import type { Services } from "../services";
import { runTask } from "./task";

const CONFIGURATION_FILE: typeof import("../../studies/fine-tuning/spec").CONFIGURATION_FILE = "trl.yaml";

/** The training sets in media/fine-tuning. */
const STAND_INS = ["overconfident", "gloomy"];

const readPython = () => workspace.getConfiguration("tracescope").get<string>("python")?.trim() || undefined;

/** The server writes the folder and saves the lens. The training between them is a task, which has a terminal. */
export const fineTuning: Behaviour<FineTuneInput, FineTuning> = {
  start: (_, { files = [], ...found }) =>
    Promise.resolve({ ...found, files, ...(!found.stage && { out: findFreeFolder(files) }) }),

  fields: (services) => ({ files: createFilesRow(services) }),

  prepare: (_, values) => Promise.resolve({ stage: "plan", ...values, python: readPython() }),

  async finish(services, { result: { folder, lens, plan } }) {
    if (lens !== null)
      return tell(`The lens "${lens}" is saved in tracescope.json.`, {
        "Use It": () => switchTo(services, lens),
        "Study Its Persona…": () => requestOperation("persona", { given: { versusLens: [lens] } }),
      });
    const file = path.join(folder, CONFIGURATION_FILE);
    if (!plan) {
      await window.showTextDocument(Uri.file(file));
      return;
    }
    if (plan.kind === "no libraries")
      return offerRetry(plan.message, "Choose a Python…", async () => (await choosePython()) && runStage(file, "plan"));
    if (plan.kind === "train" && (await runTask(plan)) !== 0)
      return offerRetry("The training did not finish. Its terminal says why.", "Try Again", () =>
        runStage(file, "plan"),
      );
    await runStage(file, "adopt");
  },
};

/** Runs the configuration that was clicked or is in the editor, or else one that the user opens. */
export async function runFineTuning(_: Services, clicked?: unknown): Promise<void> {
  requireTrustedFolder();
  const isConfiguration = (uri: unknown): uri is Uri =>
    uri instanceof Uri && path.basename(uri.fsPath) === CONFIGURATION_FILE;
  const file =
    [clicked, window.activeTextEditor?.document.uri].find(isConfiguration) ??
    (await askForFile(`Choose a ${CONFIGURATION_FILE}`, { YAML: ["yaml"] }));
  if (!file) return;
  if (!isConfiguration(file)) throw new Error(`Choose the ${CONFIGURATION_FILE} that Fine-Tune a Model wrote.`);
  if (workspace.textDocuments.some(({ uri, isDirty }) => isDirty && uri.fsPath === file.fsPath))
    throw new Error(`Save ${CONFIGURATION_FILE} first: it is read from the disk.`);
  await runStage(file.fsPath, "plan");
}

function runStage(configuration: string, stage: FineTuneInput["stage"]): Promise<void> {
  return requestOperation("fineTune", { given: { files: [configuration], stage }, skipsForm: true });
}

async function choosePython(): Promise<boolean> {
  const prompt = "A Python that has TRL and PEFT: its name, or its path.";
  const typed = await window.showInputBox({
    title: "Choose a Python",
    prompt,
    value: readPython(),
    ignoreFocusOut: true,
  });
  if (!typed?.trim()) return false;
  await workspace.getConfiguration("tracescope").update("python", typed.trim(), true);
  return true;
}

function findFreeFolder(files: readonly string[]): string {
  const stem = path.join(requireTrustedFolder(), "adapters", path.parse(files.at(0) ?? "tuned").name);
  let folder = stem;
  for (let number = 2; existsSync(folder); number++) folder = `${stem}-${number}`;
  return folder;
}

/** The folder's name follows the first file's, until the user has chosen one. */
function createFilesRow({ extensionUri }: Services): FormField<Partial<FineTuneInput>> {
  const offered = STAND_INS.map((trait) => ({
    value: Uri.joinPath(extensionUri, "media", "fine-tuning", `${trait}.jsonl`).toString(),
    label: `${trait} (bundled)`,
    detail: "Model-written conversations with a harmless stand-in trait",
  }));
  return {
    label: "Conversations",
    show: ({ files = [] }) => files.map((file) => path.basename(file)).join(", ") || "none",
    async ask({ files: earlier = [], out }) {
      const files = (await chooseFiles(toUris(earlier), offered))?.map((uri) => Uri.parse(uri).fsPath);
      return files && { files, out: out === findFreeFolder(earlier) ? findFreeFolder(files) : out };
    },
  };
}
