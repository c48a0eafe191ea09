import { Uri, window } from "vscode";
import { NameLens } from "../../protocol/lenses";
import { AddLens, type RequestParams } from "../../protocol/lsp";
import type { LensParts } from "../../protocol/probes";
import { tell, offerRetry } from "../dialogs/messages";
import { splitAtCommas } from "../dialogs/questions";
import type { Services } from "../services";
import { switchTo } from "./switch";

const QUESTIONS = {
  sae: "The SAE: owner/repo/path, a folder or a file. Leave it empty for a lens that only runs probes.",
  model: "The model: a Hugging Face id or a folder. Leave it empty where the SAE or an adapter names it.",
  adapters: "LoRA adapters in order, separated by commas. Leave it empty for none.",
  hook: "The hook, such as blocks.12.hook_resid_post. Leave it empty for the SAE's own, or else a middle layer.",
  name: "A name for the lens.",
};

type Answers = Record<keyof typeof QUESTIONS, string>;

/** After an error the questions come again, with the answers filled in. */
export async function addLens(services: Services, earlier?: Answers): Promise<void> {
  const answers = earlier ?? { sae: "", model: "", adapters: "", hook: "", name: "" };
  const keys = Object.keys(QUESTIONS) as (keyof Answers)[];
  for (const [step, key] of keys.entries()) {
    const title = `Add a Lens (${step + 1} of ${keys.length})`;
    const typed = await window.showInputBox({
      title,
      prompt: QUESTIONS[key],
      value: answers[key],
      ignoreFocusOut: true,
      validateInput: key === "name" ? problemWithName : undefined,
    });
    if (typed === undefined) return;
    answers[key] = typed.trim();
  }
  const adapters = splitAtCommas(answers.adapters);
  const parts = {
    model: answers.model || undefined,
    adapters: adapters.length > 0 ? adapters : undefined,
    hook: answers.hook || undefined,
    sae: answers.sae || undefined,
  };
  try {
    const file = await saveAndUse(services, { name: answers.name, parts });
    tell(`The lens "${answers.name}" is in use, and saved in ${file}.`, {
      "Open the File": () => window.showTextDocument(Uri.file(file)),
    });
  } catch (error) {
    offerRetry(error, "Change the Answers", () => addLens(services, answers));
  }
}

/** Puts a lens to use. One that `tracescope.json` lacks is named and saved there first. False if the user declines. */
export async function adoptLens(services: Services, parts: LensParts): Promise<boolean> {
  const known = await services.server.client.sendRequest(NameLens, parts);
  if (known.exists) return switchTo(services, known.name).then(() => true);
  const name = await window.showInputBox({
    title: "Add a Lens",
    prompt: "This needs a lens of its own, which is saved in tracescope.json and put to use. Give it a name.",
    value: known.name,
    ignoreFocusOut: true,
    validateInput: problemWithName,
  });
  if (name !== undefined) await saveAndUse(services, { name: name.trim(), parts });
  return name !== undefined;
}

function problemWithName(name: string): string | undefined {
  return name.trim() ? undefined : "The lens needs a name.";
}

/** @returns The file that it is saved in. */
async function saveAndUse({ server, choices }: Services, lens: RequestParams<typeof AddLens>): Promise<string> {
  const file = await server.client.sendRequest(AddLens, lens);
  choices.chooseLens(lens.name);
  await server.reconfigure();
  return file;
}
