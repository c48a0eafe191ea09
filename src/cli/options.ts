/** Gives a command the arguments and options of an input's fields. */
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { type Field, type Parsed, parseField } from "../protocol/fields";

/** @returns The values, which fill in as the command line is parsed. */
export function addFields(command: Command, fields: readonly Field[]): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  const take = (field: Field, value: unknown) => {
    if (field.isJoined && field.key in values) value = [values[field.key], value].join(",");
    const earlier = (values[field.key] ?? []) as unknown[];
    values[field.key] = field.isRepeated || field.accumulates || isVariadic(field) ? earlier.concat(value) : value;
  };
  addArguments(command, fields, take);
  for (const field of fields) {
    const { usage } = field;
    if (!usage || !usage.startsWith("-")) continue;
    // Several fields may share an option. A value goes to the first that takes it.
    const sharing = fields.filter((other) => other.usage === usage);
    if (sharing[0] !== field) continue;
    const option = new Option(usage, sharing.map(describeField).join("; or ")).helpGroup(field.group ?? "Options:");
    command.addOption(option.makeOptionMandatory(field.isRequired));
    if (field.type === "boolean") command.on(`option:${option.name()}`, () => take(field, !option.negate));
    else
      option.argParser((typed) => {
        const taker = sharing.find((one) => "value" in parseField(one, typed)) ?? field;
        take(taker, accept(parseField(taker, typed)));
        return typed;
      });
  }
  return values;
}

function addArguments(command: Command, fields: readonly Field[], take: (field: Field, value: unknown) => void): void {
  const all = fields.flatMap((field) =>
    field.usage && !field.usage.startsWith("-") ? { ...field, usage: field.usage } : [],
  );
  // A file's name may hold a comma, and a number may not.
  const parse = (field: Field, typed: string) =>
    take(field, accept(parseField({ ...field, isRepeated: field.isList && field.type !== "integer" }, typed)));
  if (all.length !== 2 || !isVariadic(all[0])) {
    for (const field of all)
      command.addArgument(new Argument(field.usage, field.help).argParser((typed) => parse(field, typed)));
    return;
  }
  // Commander lets only the last argument repeat. So that one does, and hands all but its last value to the list.
  const [list, last] = all;
  command.usage(`[options] ${list.usage} ${last.usage}`);
  command.argument(list.usage.replace("...", ""), list.help, (typed) => parse(list, typed));
  command.argument(last.usage.replace(">", "...>"), last.help, (typed, earlier?: string) => {
    if (earlier !== undefined) parse(list, earlier);
    parse(last, typed);
    return typed;
  });
}

/** Such as `--limit`. */
export function nameOption({ usage, key }: Field): string {
  return usage ? usage.split(" ")[0] : key;
}

function isVariadic({ usage }: Field): boolean {
  return usage !== false && /^[<[].*\.{3}/.test(usage);
}

function accept(parsed: Parsed): unknown {
  if ("problem" in parsed) throw new InvalidArgumentError(parsed.problem);
  return parsed.value;
}

function describeField({ help, type, choices, blank, default: value, isList, isRepeated }: Field): string {
  const typedBlank = choices.find(({ label }) => label === blank)?.value ?? blank;
  const fallback = typeof value === "string" || typeof value === "number" ? value : typedBlank;
  const remarks = [
    ...(type === "choice" ? [choices.map((choice) => choice.value).join(", ")] : []),
    ...(isList ? [isRepeated ? "repeatable" : "separated by commas"] : []),
    ...(fallback === undefined ? [] : [`by default ${fallback}`]),
  ];
  const phrase = help.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase()).replace(/\.$/, "");
  return remarks.length > 0 ? `${phrase} (${remarks.join("; ")})` : phrase;
}
