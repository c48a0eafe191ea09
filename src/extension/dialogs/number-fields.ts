import { window } from "vscode";
import type { FormField } from "./form";

const NUMBERS = {
  count: { rule: "Give a whole number, 1 or more.", holds: (value: number) => Number.isInteger(value) && value > 0 },
  index: { rule: "Give a whole number.", holds: (value: number) => Number.isInteger(value) && value >= 0 },
  size: { rule: "Give a number above 0.", holds: (value: number) => Number.isFinite(value) && value > 0 },
  amount: { rule: "Give a number, 0 or more.", holds: (value: number) => Number.isFinite(value) && value >= 0 },
};

/** @param blank What no number stands for, where that is allowed. */
export function numberField<Key extends string>(
  label: string,
  key: Key,
  kind: keyof typeof NUMBERS,
  blank?: string,
): FormField<Partial<Record<Key, number>>> {
  const { rule, holds } = NUMBERS[kind];
  return {
    label,
    show: (values) => values[key]?.toString() ?? blank,
    async ask(values) {
      const typed = await window.showInputBox({
        title: label,
        prompt: blank && `Leave it empty for ${blank}.`,
        value: values[key]?.toString(),
        ignoreFocusOut: true,
        validateInput: (text) => ((text.trim() ? holds(Number(text)) : blank) ? undefined : rule),
      });
      const change: Partial<Record<Key, number>> = {};
      if (typed !== undefined) change[key] = typed.trim() ? Number(typed) : undefined;
      return change;
    },
  };
}

/** @param everything What no number stands for. */
export function countField<Key extends string>(
  label: string,
  key: Key,
  everything: string,
): FormField<Partial<Record<Key, number>>> {
  return {
    ...numberField(label, key, "count", everything),
    show: (values) => (values[key] === undefined ? everything : `the first ${values[key]}`),
  };
}
