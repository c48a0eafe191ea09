/** Declares the fields of an operation's input, and describes them as plain data. */
import * as z from "zod";
import type { Field, FieldOptions } from "../protocol/fields";

const declared = z.registry<FieldOptions>();

/** @param help A phrase for `--help` and the form. By default, the schema's own description. */
export function field<Schema extends z.ZodType>(schema: Schema, help: string | undefined, options: FieldOptions = {}) {
  const described = schema.describe(help ?? schema.description ?? "");
  declared.add(described, options);
  return described;
}

/** A shared field as one operation offers it, such as with a row in the form. */
export function amendField<Schema extends z.ZodType>(schema: Schema, options: FieldOptions, help?: string) {
  return field(schema, help, { ...declared.get(schema), ...options });
}

export function describeFields(input: z.ZodObject): Field[] {
  return Object.entries<z.ZodType>(input.shape).map(([key, schema]) => {
    const { labels = {}, usage, ...options } = declared.get(schema) ?? {};
    const { values = [], ...type } = describeType(schema);
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const value = type.isList
      ? "list"
      : { integer: "n", number: "number", text: "text", choice: "name", boolean: "" }[type.type];
    return {
      ...options,
      ...type,
      key,
      help: schema.description ?? "",
      usage: usage ?? (value ? `${flag} <${value}>` : flag),
      choices: values.map((choice) => ({
        value: choice,
        label: labels[choice]?.[0] ?? choice,
        detail: labels[choice]?.[1],
      })),
    };
  });
}

type FieldType = Pick<Field, "type" | "isList" | "isRequired" | "minimum" | "default"> & { readonly values?: string[] };

function describeType(schema: z.core.$ZodType): FieldType {
  if (schema instanceof z.ZodOptional) return { ...describeType(schema.unwrap()), isRequired: false };
  if (schema instanceof z.ZodDefault)
    return { ...describeType(schema.unwrap()), isRequired: false, default: schema.def.defaultValue };
  if (schema instanceof z.ZodArray) return { ...describeType(schema.element), isList: true };
  if (schema instanceof z.ZodUnion) {
    const kinds = schema.options.map(describeType);
    return {
      ...(kinds.find(({ type }) => type !== "choice") ?? kinds[0]),
      values: kinds.flatMap(({ values = [] }) => values),
    };
  }
  const plain = { isList: false, isRequired: true };
  if (schema instanceof z.ZodEnum) return { ...plain, type: "choice", values: schema.options.map(String) };
  if (schema instanceof z.ZodNumber) {
    const minimum = Number.isFinite(schema.minValue) ? (schema.minValue ?? undefined) : undefined;
    return { ...plain, type: schema.format?.includes("int") ? "integer" : "number", minimum };
  }
  return { ...plain, type: schema instanceof z.ZodBoolean ? "boolean" : "text" };
}
