/** Asks for what cannot be inferred from a file: its encoding, which field is which, and which labels are positive. */
import path from "node:path";
import { type QuickPickItem, type Uri, window } from "vscode";
import {
  type Answers,
  type FieldChoice,
  type FieldSample,
  KeepAnswers,
  ListLabels,
  type Question,
  SampleFields,
} from "../../protocol/files";
import { formatQuantity } from "../../protocol/wording";
import type { Server } from "../client/server";
import { inert } from "../dialogs/messages";
import type { Services } from "../services";
import { askAboutDump } from "./dump";
import { askForEncoding, askWhichFile } from "./encoding";

const getName = (file: Uri) => inert(path.basename(file.fsPath));

/** False where the user gave up, and nothing was kept. */
export async function answer(server: Server, file: Uri, question: Question): Promise<boolean> {
  if ("fault" in question) return keep(server, file, await askForEncoding(server, file, question.fault));
  if ("dump" in question) return keep(server, file, await askAboutDump(getName(file), question.dump));
  if ("unclear" in question) return keep(server, file, await askWhatFieldIs(file, question.unclear, question.choices));
  return keep(
    server,
    file,
    "lists" in question ? await askWhichList(file, question.lists) : await askForFields(file, question.fields),
  );
}

export async function chooseFields({ server, list }: Services): Promise<void> {
  const file = listed(list.file);
  await answer(server, file, { fields: await server.client.sendRequest(SampleFields, { uri: file.toString() }) });
}

/** For any file that Trace Scope reads as text, such as a rubric or a file of predictions. */
export async function chooseEncoding({ server, list }: Services, clicked?: Uri): Promise<void> {
  // From the view's title bar, the argument is whichever row is selected.
  const file = clicked?.scheme ? clicked : await askWhichFile(list.file);
  if (file) await keep(server, file, await askForEncoding(server, file));
}

export async function choosePositiveLabels({ server, list }: Services, given?: Uri): Promise<boolean> {
  // From the view's title bar, the argument is whichever row is selected.
  const file = given?.scheme ? given : listed(list.file);
  const labels = await server.client.sendRequest(ListLabels, { uri: file.toString() });
  if (labels.length === 0)
    throw new Error(`${getName(file)} has no labels. Run "Choose the Fields" to say where they are.`);
  const tick = async (offered: typeof labels, side: boolean, placeHolder: string) => {
    const items = offered.map(({ label, count: traces, positive }) => ({
      label: inert(String(label)),
      description: formatQuantity(traces, "trace"),
      picked: positive === side,
      value: label,
    }));
    const title = `${side ? "Positive" : "Negative"} Labels in ${getName(file)}`;
    const picked = await window.showQuickPick(items, { title, placeHolder, canPickMany: true, ignoreFocusOut: true });
    return picked?.map(({ value }) => value);
  };
  const positive = await tick(
    labels,
    true,
    "Tick the positive labels. The others are then negative, but for non-answers such as unsure.",
  );
  if (!positive) return false;
  const doubtful = labels.filter(({ label, isNonAnswer }) => isNonAnswer && !positive.includes(label));
  const negative =
    doubtful.length > 0
      ? await tick(doubtful, false, "These look like non-answers, and are left out. Tick any that is a real negative.")
      : [];
  return keep(
    server,
    file,
    negative && { positive: positive.length > 0 ? positive : null, negative: negative.length > 0 ? negative : null },
  );
}

function listed(file: Uri | undefined): Uri {
  if (!file) throw new Error("Open a trace file first.");
  return file;
}

async function keep(server: Server, file: Uri, answers: Answers | undefined): Promise<boolean> {
  if (!answers) return false;
  const kept = await server.client.sendRequest(KeepAnswers, { uri: file.toString(), answers });
  window.setStatusBarMessage(`Kept in ${inert(kept)}`, 5000);
  return true;
}

async function askWhichList(file: Uri, lists: readonly string[]): Promise<Answers | undefined> {
  const items = lists.map((key) => ({ label: inert(key), key }));
  const picked = await window.showQuickPick(items, {
    title: `The Rows of ${getName(file)}`,
    placeHolder: "Which of these holds the traces?",
    ignoreFocusOut: true,
  });
  return picked && { rowsKey: picked.key };
}

async function askWhatFieldIs(
  file: Uri,
  { name, value }: FieldSample,
  choices: readonly FieldChoice[],
): Promise<Answers | undefined> {
  const picked = await window.showQuickPick(choices, {
    title: `What Is "${inert(name)}" in ${getName(file)}?`,
    placeHolder: `It holds: ${value}`,
    ignoreFocusOut: true,
  });
  return picked?.answers;
}

/** The choices are a row of the file: each field with its value. */
async function askForFields(file: Uri, fields: readonly FieldSample[]): Promise<Answers | undefined> {
  const taken: (string | null)[] = [];
  async function ask(placeHolder: string, none?: string): Promise<string | null | undefined> {
    const items: (QuickPickItem & { name: string | null })[] = fields
      .filter(({ name }) => !taken.includes(name))
      .map(({ name, value }) => ({
        label: inert(name),
        detail: inert(value.replace(/\s+/g, " ").trim()) || "(empty)",
        name,
      }));
    if (items.length === 0) return null;
    if (none) items.unshift({ label: `$(circle-slash) ${none}`, name: null });
    const options = { title: `The Fields of ${getName(file)}`, placeHolder, matchOnDetail: true, ignoreFocusOut: true };
    const name = (await window.showQuickPick(items, options))?.name;
    taken.push(name ?? null);
    return name;
  }

  const textField = await ask("Which field holds the text, the messages, or the model's reply?");
  if (textField === null) throw new Error(`The rows of ${getName(file)} have no fields to choose from.`);
  const promptField = textField && (await ask("Which holds the prompt that it replies to?", "No prompt"));
  const reasoningField = promptField && (await ask("Which holds the model's reasoning?", "No reasoning"));
  const labelField = reasoningField === undefined ? undefined : await ask("Which holds the label?", "No label");
  const forgotten = { systemField: null, contextFields: null, contentField: null, ignoredFields: null, positive: null };
  return labelField === undefined ? undefined : { textField, promptField, reasoningField, labelField, ...forgotten };
}
