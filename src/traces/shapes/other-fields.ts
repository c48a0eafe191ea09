/** What a row holds besides its turns. */
import { type Fields, isFields, findKey, listLeaves, findFieldPath } from "../fields";
import type { Label } from "../trace";
import { isSetting } from "./settings";

/** Inside a field that was read, such as an API's response, a longer text is the content itself. */
const LONGEST_DETAIL = 200;

/** A longer list is data, such as log probabilities, that nobody would read item by item. */
const LONGEST_LIST = 100;

export type Leaf = readonly [string, unknown];

/** @param used The fields that the trace's turns, id and label are from. */
export function splitLeaves(row: Fields, used: readonly (string | undefined)[]): { unread: Leaf[]; details: Leaf[] } {
  const paths = used
    .filter((name) => name !== undefined)
    .map((name) => findKey(row, name) ?? findFieldPath(row, name).join("."));
  const [unread, details]: Leaf[][] = [[], []];
  for (const leaf of listLeaves(row)) {
    const [name, value] = leaf;
    if (paths.includes(name) || (typeof value !== "number" && isSetting(name))) continue;
    if (!name.includes(".") || !paths.some((path) => name.startsWith(`${path}.`))) unread.push(leaf);
    else if (typeof value === "string" ? value.length <= LONGEST_DETAIL : !Array.isArray(value)) details.push(leaf);
  }
  return { unread, details };
}

/** The texts in a list go by their places in it, as `references.0`. */
export function toFields(leaves: readonly Leaf[]): Record<string, Label> {
  return Object.fromEntries(leaves.flatMap(flattenLeaf));
}

function flattenLeaf([name, value]: Leaf): [string, Label][] {
  if (typeof value === "number" || typeof value === "boolean") return [[name, value]];
  if (typeof value === "string") return value === "" ? [] : [[name, value]];
  if (isFields(value)) return listLeaves(value).flatMap(([inner, leaf]) => flattenLeaf([`${name}.${inner}`, leaf]));
  if (!Array.isArray(value) || typeof value[0] === "number") return [];
  if (value.length <= LONGEST_LIST) return value.flatMap((item, at) => flattenLeaf([`${name}.${at}`, item]));
  return typeof value[0] === "string" ? [[name, value.join("\n")]] : [];
}
