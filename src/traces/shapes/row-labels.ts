/** A row's label, which may be a list: of one label, of several that all hold, or of one for each reply. */
import { getField, type Fields, isFields } from "../fields";
import { isMissing } from "../labels";
import type { Label } from "../trace";
import { unpackList } from "./cell";

export function readScalar(row: Fields, name: string | undefined): Label | null {
  return toScalar(name === undefined ? undefined : getField(row, name));
}

/** One for each of the row's traces. */
export function readLabels(row: Fields, name: string | undefined, traces: number): (Label | null)[] {
  const value = name === undefined ? undefined : getField(row, name);
  const list = readList(value);
  return traces > 1 && list?.length === traces ? list.map(toLabel) : Array<Label | null>(traces).fill(toLabel(value));
}

function toLabel(value: unknown): Label | null {
  const list = readList(value);
  const label = list && list.length < 2 ? toLabel(list.at(0)) : toScalar(list ?? value);
  return label === null || isMissing(label) ? null : label;
}

/** Label Studio writes several choices as `{choices: […]}`. */
function readList(value: unknown): readonly unknown[] | undefined {
  if (typeof value !== "string") return unpackList(isFields(value) ? value.choices : value);
  if (!/^\s*[[{]/.test(value)) return undefined;
  const list = unpackList(value.trim().startsWith("{") ? `[${value}]` : value);
  return value.trim().startsWith("{") ? readList(list?.[0]) : list;
}

function toScalar(value: unknown): Label | null {
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (typeof value === "string") return value.trim() ? value : null;
  return value === undefined || value === null ? null : JSON.stringify(value);
}
