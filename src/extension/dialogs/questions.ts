/** One question each. All give undefined where the user backed out. */
import { window } from "vscode";

export interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
  readonly detail?: string;
}

export async function pickOne<Value>(
  title: string,
  choices: readonly Choice<Value>[] | Promise<readonly Choice<Value>[]>,
): Promise<Value | undefined> {
  return (await window.showQuickPick(choices, { title, ignoreFocusOut: true }))?.value;
}

export async function pickMany<Value>(
  title: string,
  choices: readonly Choice<Value>[] | Promise<readonly Choice<Value>[]>,
  chosen: readonly Value[],
): Promise<Value[] | undefined> {
  const items = Promise.resolve(choices).then((all) =>
    all.map((choice) => ({ ...choice, picked: chosen.includes(choice.value) })),
  );
  const picked = await window.showQuickPick(items, { title, canPickMany: true, ignoreFocusOut: true });
  return picked?.map(({ value }) => value);
}

export async function askForList(
  title: string,
  prompt: string,
  known: readonly string[],
): Promise<string[] | undefined> {
  const typed = await window.showInputBox({ title, prompt, value: known.join(", "), ignoreFocusOut: true });
  return typed === undefined ? undefined : splitAtCommas(typed);
}

export function splitAtCommas(typed: string): string[] {
  return typed.split(",").flatMap((part) => part.trim() || []);
}
