/** Asks what a dump's metadata does not say. Nothing is filled in beforehand, as a wrong answer gives wrong scores. */
import { window } from "vscode";
import type { Answers, DumpQuestion } from "../../protocol/files";
import { formatQuantity } from "../../protocol/wording";
import { inert } from "../dialogs/messages";

export async function askAboutDump(name: string, { hooks, lacks, stated }: DumpQuestion): Promise<Answers | undefined> {
  if (lacks === "model") {
    const typed = await window.showInputBox({
      title: `The Model of ${name}`,
      prompt: stated
        ? `It is of ${inert(stated)}, which is not on this machine. Where is a model of that name?`
        : "Which model wrote these activations? Only its config and tokenizer are needed.",
      placeHolder: "A Hugging Face id, or a folder",
      ignoreFocusOut: true,
    });
    return typed?.trim() ? { dumpModel: typed.trim() } : undefined;
  }
  const split = (typed: string) => typed.split(/[\s,]+/).filter(Boolean);
  const typed = await window.showInputBox({
    title: `The Hooks of ${name}`,
    prompt: `Name its ${formatQuantity(hooks, "hook")} in order. Layer L of vLLM's extract_hidden_states is blocks.L.hook_resid_pre.`,
    placeHolder: "blocks.15.hook_resid_post",
    ignoreFocusOut: true,
    validateInput: (text) =>
      split(text).length === hooks ? undefined : `The dump holds ${formatQuantity(hooks, "hook")}.`,
  });
  return typed === undefined ? undefined : { dumpHooks: split(typed) };
}
