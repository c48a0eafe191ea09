import type { Values } from "../../protocol/fields";
import type { CatalogEntry } from "../../protocol/operations";
import { fillIn } from "../dialogs/form";
import type { Services } from "../services";
import { BEHAVIOURS } from "./behaviours";
import { createFormField, isApplicable } from "./form-fields";

/** Undefined where the user gives up. */
export async function askForValues(
  services: Services,
  entry: CatalogEntry,
  first: Values,
): Promise<Values | undefined> {
  const own = BEHAVIOURS[entry.name]?.fields?.(services) ?? {};
  const titled = entry.fields.filter(({ key, title }) => title !== undefined || key in own);
  const added = Object.entries(own).filter(([key]) => !titled.some((field) => field.key === key));
  const rows = {
    ...Object.fromEntries(added),
    ...Object.fromEntries(titled.map((field) => [field.key, createFormField(services, field, entry.fields)])),
    ...own,
  };
  const values = await fillIn({ title: entry.title, start: entry.verb, fields: Object.values(rows) }, first);
  if (!values) return undefined;
  // A value whose row the user cannot see would still have its effect.
  const hidden = new Set(
    entry.fields.filter((field) => !isApplicable(field, entry.fields, values)).map(({ key }) => key),
  );
  return Object.fromEntries(Object.entries(values).filter(([key]) => !hidden.has(key)));
}
