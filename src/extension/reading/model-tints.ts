/** Choosing to highlight by the model's predictions, or by how a second model differs. */
import path from "node:path";
import { window } from "vscode";
import type { ModelTint, Versus } from "../../protocol/reading";
import { type Action, separator } from "../dialogs/actions";
import { askForFolder } from "../dialogs/files";
import { inert } from "../dialogs/messages";
import { pickOne } from "../dialogs/questions";
import type { Services } from "../services";

const VERSUS_TITLE = "Compare With";

const WAYS = [
  {
    value: { key: "versusAdapter", isFolder: true },
    label: "$(folder-opened) An adapter's folder…",
    detail: "The lens's model, with this LoRA adapter added",
  },
  { value: { key: "versusAdapter", isFolder: false }, label: "$(cloud) An adapter on Hugging Face…" },
  {
    value: { key: "versusModel", isFolder: true },
    label: "$(folder-opened) A model's folder…",
    detail: "A fine-tune or a base model with the same tokenizer",
  },
  { value: { key: "versusModel", isFolder: false }, label: "$(cloud) A model on Hugging Face…" },
];

export async function askForVersus(): Promise<Versus | undefined> {
  const way = await pickOne(VERSUS_TITLE, WAYS);
  if (!way) return undefined;
  const name = way.isFolder
    ? (await askForFolder(VERSUS_TITLE))?.fsPath
    : await window.showInputBox({ title: VERSUS_TITLE, prompt: "Its id, as owner/name.", ignoreFocusOut: true });
  return name?.trim() ? { [way.key]: name.trim() } : undefined;
}

export function nameVersus({ versusModel, versusAdapter }: Versus): string {
  return [versusModel, versusAdapter].flatMap((name) => (name ? path.basename(name) : [])).join(" + ");
}

export function listModelTints({ choices }: Services): Action[] {
  const { versus } = choices.view;
  const against = (label: string, description: string, tint: ModelTint): Action[] =>
    versus
      ? [{ label: `${label} against ${inert(nameVersus(versus))}`, description, run: () => choices.highlightBy(tint) }]
      : [];
  return [
    separator("The model"),
    {
      label: "Surprisal",
      description: "how unexpected each token is, with the likeliest tokens in the hover",
      run: () => choices.highlightBy("surprisal"),
    },
    ...against("KL", "how far the two models' predictions differ", "kl"),
    ...against("Distance", "how far their activations differ", "distance"),
    {
      label: "$(git-compare) Compare with another model…",
      description: "an adapter or a fine-tune, by KL or distance",
      async run() {
        const chosen = await askForVersus();
        if (chosen) choices.highlightBy("kl", chosen);
      },
    },
  ];
}
