/** A set of options as one quick pick: each row shows a value and changes it, and the first row starts the work. */
import { type QuickPickItem, window } from "vscode";
import { separator } from "./actions";
import { inert } from "./messages";
import type { Choice } from "./questions";

export interface FormField<Values> {
  readonly label: string;
  /** Undefined where the field does not apply under the other values. */
  readonly show: (values: Values) => string | undefined;
  /** Undefined where the user backed out. */
  readonly ask: (values: Values) => Promise<Partial<Values> | undefined>;
}

interface Form<Values> {
  readonly title: string;
  readonly start: string;
  readonly fields: readonly FormField<Values>[];
}

/** Undefined where the user gave up. */
export async function fillIn<Values>(
  { title, start, fields }: Form<Values>,
  first: Values,
): Promise<Values | undefined> {
  for (let values = first; ;) {
    const rows = fields.flatMap((field) => {
      const shown = field.show(values);
      return shown === undefined ? [] : [{ label: field.label, description: inert(shown), field }];
    });
    const items: (QuickPickItem & { field?: FormField<Values> })[] = [
      { label: `$(play) ${start}` },
      separator("Options"),
      ...rows,
    ];
    const placeHolder = "Press Enter to start, or choose an option to change it";
    const picked = await window.showQuickPick(items, { title, placeHolder, ignoreFocusOut: true });
    if (!picked) return undefined;
    if (!picked.field) return values;
    values = { ...values, ...(await picked.field.ask(values)) };
  }
}

/** A field that holds one of some values. The first stands for none. */
export function choiceField<Values, Key extends keyof Values>(
  label: string,
  key: Key,
  choices: readonly Choice<Values[Key]>[],
): FormField<Values> {
  return {
    label,
    show: (values) => (choices.find(({ value }) => value === values[key]) ?? choices[0]).label,
    async ask() {
      const picked = await window.showQuickPick(choices, { title: label, ignoreFocusOut: true });
      const change: Partial<Values> = {};
      if (picked) change[key] = picked.value;
      return picked && change;
    },
  };
}
