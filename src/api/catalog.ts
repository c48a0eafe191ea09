import * as OPERATIONS from "../operations";
import type { Operation } from "../operations/operation";
import type { CatalogEntry } from "../protocol/operations";
import { describeFields } from "../session/field";

/** @param more A table of others, such as the studies. */
export function listOperations(more: Readonly<Record<string, Operation>>): Operation[] {
  return Object.values<Operation>({ ...OPERATIONS, ...more });
}

/** Those that the editor has a command for. */
export function buildCatalog(operations: readonly Operation[]): CatalogEntry[] {
  return operations.flatMap(({ spec: { name, summary, input, editor } }) =>
    editor ? { ...editor, name, summary, fields: describeFields(input) } : [],
  );
}
