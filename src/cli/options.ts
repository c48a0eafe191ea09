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
  for (const field of fields) {
    const { usage } = field;
    if (!usage) continue;
    if (!usage.startsWith("-")) {
      const parse = (typed: string) => take(field, accept(parseField({ ...field, isRepeated: field.isList }, typed)));
      command.addArgument(new Argument(usage, field.help).argParser(parse));
      continue;
    }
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
