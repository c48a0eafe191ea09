import path from "node:path";
import { type QuickPickItem, Uri, window } from "vscode";
import { IMPORT_EXTENSIONS, type ImportAnswers, type ImportQuestion } from "../../protocol/import";
import { ImportProbe } from "../../protocol/probes";
import { askForFile, requireTrust } from "../dialogs/files";
import { inert, isCancellation, describeError, showError } from "../dialogs/messages";
import type { Services } from "../services";
import { askWhereToSaveProbe, useSavedProbe } from "./save-probe";

const TITLE = "Import a Probe";
const OTHER_ANSWERS = { text: "$(edit) Type it…", number: "$(edit) A number…", file: "$(folder-opened) From a file…" };

type OtherAnswer = keyof typeof OTHER_ANSWERS;

export async function importProbe(services: Services, clicked?: unknown): Promise<void> {
  requireTrust();
  const filters = { "Weights of a probe": [...IMPORT_EXTENSIONS] };
  const file = (clicked instanceof Uri ? clicked : await askForFile(TITLE, filters))?.fsPath;
  const answers = file === undefined ? undefined : await questions(services, file);
  if (file === undefined || !answers) return;
  const out = await askWhereToSaveProbe(path.parse(file).name);
  if (out === undefined) return;
  const outcome = await services.server.client.sendRequest(ImportProbe, { file, answers, out });
  if ("question" in outcome) throw new Error(`${path.basename(file)} has changed. Import it again.`);
  await useSavedProbe(services, { file: out, lens: outcome.lens }, outcome.notes);
}

/** Asks until nothing is open. An answer that is refused can be given again, and the earlier ones stand. */
async function questions(services: Services, file: string): Promise<ImportAnswers | undefined> {
  const tryOut = (answers: ImportAnswers) => services.server.client.sendRequest(ImportProbe, { file, answers });
  let answers: ImportAnswers = {};
  let outcome = await tryOut(answers);
  while ("question" in outcome) {
    const answer = await ask(services, outcome.question);
    if (answer === undefined) return undefined;
    const more: ImportAnswers = { ...answers, [outcome.question.topic]: answer };
    try {
      outcome = await tryOut(more);
      answers = more;
    } catch (error) {
      if (isCancellation(error) || !(await showError(describeError(error), "Answer Again"))) return undefined;
    }
  }
  return answers;
}

async function ask(
  { server }: Services,
  { topic, title, choices, other }: ImportQuestion,
): Promise<string | undefined> {
  const inUse = topic === "model" || topic === "hook" ? server.status.lens?.[topic] : undefined;
  const known =
    inUse === undefined || choices.some(({ value }) => value === inUse)
      ? choices
      : [{ value: inUse, description: "That of the lens in use" }, ...choices];
  if (known.length === 0 && other.length === 1) return askOther(other[0], title);
  const items: (QuickPickItem & ({ value: string } | { other: OtherAnswer }))[] = [
    ...known.map(({ value, description }) => ({
      value,
      label: inert(value),
      detail: description && inert(description),
    })),
    ...other.map((kind) => ({ other: kind, label: OTHER_ANSWERS[kind] })),
  ];
  const picked = await window.showQuickPick(items, {
    title: inert(title),
    placeHolder: "The file does not say",
    ignoreFocusOut: true,
  });
  if (!picked || "value" in picked) return picked?.value;
  return askOther(picked.other, title);
}

async function askOther(kind: OtherAnswer, question: string): Promise<string | undefined> {
  if (kind === "file") return (await askForFile(inert(question)))?.fsPath;
  const validateInput = (text: string) => {
    if (!text.trim()) return "Give an answer, or press Escape.";
    return kind === "number" && !Number.isFinite(Number(text)) ? "Give a number, such as -0.25." : undefined;
  };
  return (
    await window.showInputBox({ title: TITLE, prompt: inert(question), ignoreFocusOut: true, validateInput })
  )?.trim();
}
