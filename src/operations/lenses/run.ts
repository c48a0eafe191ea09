import { type ListedLens, listLenses as list } from "../../analysis/lens-list";
import { defineOperation, type OperationTask } from "../operation";
import { spec } from "./spec";
import { view, viewRow } from "./view";

export const listLenses = defineOperation(spec, view, async (session, _, task: OperationTask<never, ListedLens>) => {
  for (const lens of await list(session.workspaceFolder)) await task.emit(lens, () => viewRow(lens));
});
