import path from "node:path";
import { countBrokenRows, addBrokenRowsNote } from "../../analysis/broken-rows";
import { exportReadings as writeReadings } from "../../analysis/export";
import { listTraceFiles } from "../../analysis/outputs";
import { nameShardFile } from "../../session/shard";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const exportReadings = defineOperation(spec, view, async (session, input, task) => {
  const { file, what, pooling, shard, hooks = [] } = input;
  const selected = input.trace ? undefined : await session.openTraces(file, input, task);
  if (input.trace) task.firstTraces.push(input.trace);
  const traces = selected ?? (input.trace ? [input.trace] : []);
  if (shard && traces.length === 0)
    return { files: [], traces: 0, total: 0, problems: [], notes: ["This shard has no traces."] };
  const lens = { ...session.resolveLens({ ...input, hook: hooks.at(0) }), otherHooks: hooks.slice(1) };
  const output = {
    out: nameShardFile(input.out, shard),
    approve: task.approveReplacement,
    inputs: listTraceFiles([file]),
  };
  const written = await writeReadings(await session.openLens(lens, task), traces, { ...output, what, pooling }, task);
  const set = { name: path.basename(file), brokenRows: selected ? countBrokenRows(selected.index) : 0 };
  return { ...addBrokenRowsNote(written, [set]), total: traces.length };
});
