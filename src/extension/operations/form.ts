import type { Values } from "../../protocol/fields";
import type { CatalogEntry } from "../../protocol/operations";
import { fillIn } from "../dialogs/form";
import type { Services } from "../services";
import { BEHAVIOURS } from "./behaviours";
import { createFormField } from "./form-fields";

/** Undefined where the user gives up. */
export function askForValues(services: Services, entry: CatalogEntry, first: Values): Promise<Values | undefined> {
  const own = BEHAVIOURS[entry.name]?.fields?.(services) ?? {};
  const titled = entry.fields.filter(({ key, title }) => title !== undefined || key in own);
  const rows = {
    ...Object.fromEntries(titled.map((field) => [field.key, createFormField(services, field, entry.fields)])),
    ...own,
  };
  return fillIn({ title: entry.title, start: entry.verb, fields: Object.values(rows) }, first);
}
