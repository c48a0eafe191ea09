import { closeSync } from "node:fs";
import type { TaskContext } from "../../store/progress";
import { openScratchFile } from "../../store/scratch-file";
import { Unmapped } from "../mapping";
import { listMembers, type TraceSource } from "../members";
import type { Trace } from "../trace";
import { scanTraces } from "./scan";
import { TraceIndex } from "./trace-index";

/** Indexes a file on this thread, for as long as some work takes. It is for a job or a script, which may take its time. */
export async function withIndex<Result>(
  source: TraceSource,
  work: (index: TraceIndex) => Result | Promise<Result>,
  task: TaskContext = {},
): Promise<Result> {
  const index = new TraceIndex(listMembers(source), openScratchFile());
  const { members, scratch } = index;
  try {
    const result = await scanTraces({ path: source.path, required: source.given, members, scratch }, task, (part) =>
      index.append(part),
    );
    if ("question" in result) throw new Unmapped(result.message, result.question);
    return await work(index);
  } finally {
    closeSync(scratch);
  }
}

/** All of a file's traces at once. */
export function readTraces(
  source: TraceSource,
): Promise<{ traces: Trace[] } & Pick<TraceIndex, "problems" | "isPlainlyTraces">> {
  return withIndex(source, (index) => {
    const { problems, isPlainlyTraces } = index;
    return { traces: index.ids.map((_, number) => index.trace(number)), problems, isPlainlyTraces };
  });
}
