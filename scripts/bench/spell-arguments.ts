import { describeFields, type Operation } from "../../src/api/front-end";
import type { Values } from "../../src/protocol/fields";

/** The words after `tracescope`, as a user would type an input. The tests use it too. */
export function spellArguments({ spec }: Operation, input: Values): string[] {
  const options = describeFields(spec.input).flatMap(({ key, usage, isRepeated, type }) => {
    const value = input[key];
    if (value === undefined || !usage) return [];
    const items = [value].flat().map(String);
    if (!usage.startsWith("-")) return items;
    const [flag] = usage.split(" ");
    return type === "boolean" ? flag : (isRepeated ? items : [items.join()]).flatMap((item) => [flag, item]);
  });
  return [...spec.command.split(" "), ...options];
}
