import { existsSync } from "node:fs";
import path from "node:path";
import { Uri, window, workspace } from "vscode";
import {
  AdoptFineTuning,
  CONFIGURATION_FILE,
  DEFAULT_PYTHON,
  PlanFineTuning,
  STUDY_SETTINGS,
  type TrainingSettings,
  WriteFineTuning,
} from "../../protocol/fine-tuning";
import { counted } from "../../protocol/wording";
import { askForFile } from "../dialogs/files";
import { type FormField, fillIn, choiceField } from "../dialogs/form";
import { offerRetry, tell } from "../dialogs/messages";
import { numberField } from "../dialogs/number-fields";
import { chooseFiles, fileName } from "../dialogs/trace-files";
import { switchTo } from "../lenses/switch";
import type { Services } from "../services";
import { lensInUse, trustedFolder, lensField, folderField } from "./fields";
import { askPersona } from "./persona";
import { runTask } from "./task";

interface FormInput extends TrainingSettings {
  readonly files: readonly string[];
  readonly lens: string;
  readonly folder: string;
  readonly isWrittenOnly: boolean;
}

/** The training sets in media/fine-tuning. */
const STAND_INS = ["overconfident", "gloomy"];

export async function fineTune(services: Services): Promise<void> {
  const { file } = services.list;
  const files = file ? [file.toString()] : [];
  await askAndWrite(services, {
    ...STUDY_SETTINGS,
    files,
    lens: lensInUse(services),
    folder: freeFolder(files),
    isWrittenOnly: false,
  });
}

function freeFolder(files: readonly string[]): string {
  const stem = path.join(trustedFolder(), "adapters", files.length > 0 ? path.parse(fileName(files[0])).name : "tuned");
  let folder = stem;
  for (let number = 2; existsSync(folder); number++) folder = `${stem}-${number}`;
  return folder;
}

function filesField({ extensionUri }: Services): FormField<FormInput> {
  const offered = STAND_INS.map((trait) => ({
    value: Uri.joinPath(extensionUri, "media", "fine-tuning", `${trait}.jsonl`).toString(),
    label: `${trait} (bundled)`,
    detail: "Model-written conversations with a harmless stand-in trait",
  }));
  return {
    label: "Conversations",
    show: ({ files }) => files.map(fileName).join(", ") || "none",
    async ask({ files: earlier, folder }) {
      const files = await chooseFiles(earlier, offered);
      return files && { files, folder: folder === freeFolder(earlier) ? freeFolder(files) : folder };
    },
  };
}

async function askAndWrite(services: Services, first: FormInput): Promise<void> {
  const fields: FormField<FormInput>[] = [
    filesField(services),
    lensField(services, "On top of the lens", "lens"),
    folderField("Folder", "A new folder for the configuration and the adapter. The new lens is named after it."),
    numberField("Rank", "rank", "count"),
    numberField("Alpha", "alpha", "count"),
    numberField("Epochs", "epochs", "size"),
    numberField("Learning rate", "learningRate", "size"),
    numberField("Batch size", "batchSize", "count"),
    choiceField<FormInput, "isWrittenOnly">("Training", "isWrittenOnly", [
      { value: false, label: "Run it now, as a task" },
      { value: true, label: "Only write the folder", detail: "To edit its configuration, or to train elsewhere" },
    ]),
  ];
  const input = await fillIn({ title: "Fine-Tune a Model", start: "Fine-Tune", fields }, first);
  if (!input) return;
  const { files, lens, folder, isWrittenOnly, ...settings } = input;
  try {
    const { examples, steps, notes } = await services.server.client.sendRequest(WriteFineTuning, {
      files,
      lens,
      folder,
      settings,
    });
    const size = `${counted(examples, "example")}, to be learnt in ${counted(steps, "step")}.`;
    tell([size, ...notes].join(" "));
  } catch (error) {
    return offerRetry(error, "Options…", () => askAndWrite(services, input));
  }
  if (isWrittenOnly) await window.showTextDocument(Uri.file(path.join(folder, CONFIGURATION_FILE)));
  else await train(services, folder);
}

/** Runs the configuration that was clicked or is in the editor, or else one that the user opens. */
export async function runFineTuning(services: Services, clicked?: unknown): Promise<void> {
  trustedFolder();
  const isConfiguration = (uri: unknown): uri is Uri =>
    uri instanceof Uri && path.basename(uri.fsPath) === CONFIGURATION_FILE;
  const file =
    [clicked, window.activeTextEditor?.document.uri].find(isConfiguration) ??
    (await askForFile(`Choose a ${CONFIGURATION_FILE}`, { YAML: ["yaml"] }));
  if (!file) return;
  if (!isConfiguration(file)) throw new Error(`Choose the ${CONFIGURATION_FILE} that Fine-Tune a Model wrote.`);
  if (workspace.textDocuments.some(({ uri, isDirty }) => isDirty && uri.fsPath === file.fsPath))
    throw new Error(`Save ${CONFIGURATION_FILE} first: it is read from the disk.`);
  await train(services, path.dirname(file.fsPath));
}

async function train(services: Services, folder: string): Promise<void> {
  const { client } = services.server;
  const settings = workspace.getConfiguration("tracescope");
  const python = settings.get<string>("python")?.trim() || DEFAULT_PYTHON;
  const plan = await client.sendRequest(PlanFineTuning, { folder, python });
  if (plan.kind === "no libraries")
    return offerRetry(plan.message, "Choose a Python…", async () => {
      const prompt = "A Python that has TRL and PEFT: its name, or its path.";
      const typed = await window.showInputBox({
        title: "Choose a Python",
        prompt,
        value: python,
        ignoreFocusOut: true,
      });
      if (!typed?.trim()) return;
      await settings.update("python", typed.trim(), true);
      await train(services, folder);
    });
  if (plan.kind === "train" && (await runTask(plan)) !== 0)
    return offerRetry("The training did not finish. Its terminal says why.", "Try Again", () =>
      train(services, folder),
    );

  const lens = await client.sendRequest(AdoptFineTuning, { folder });
  tell(`The lens "${lens}" is saved in tracescope.json.`, {
    "Use It": () => switchTo(services, lens),
    "Study Its Persona…": () => askPersona(services, { lens }),
  });
}
