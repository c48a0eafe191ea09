/** For the operations that run a lens's whole model over traces. */
import type { Analyser } from "../../analysis/analyser";
import { SecondModel } from "../../analysis/predictions/second-model";
import type { Versus } from "../../protocol/reading";
import type { Task } from "../../session/task";
import { TraceError } from "../../store/errors";
import type { Trace } from "../../traces/trace";

/** It is open until the task ends. */
export async function openSecondModel(analyser: Analyser, versus: Versus, task: Task): Promise<SecondModel> {
  const second = await SecondModel.open(analyser, versus, task);
  task.defer(() => second.dispose());
  return second;
}

/** Undefined where the work fails for this trace alone, which is reported. */
export function tryTrace<Result>({ id }: Trace, task: Task, work: Promise<Result>): Promise<Result | undefined> {
  return work.catch((error: unknown) => {
    if (!(error instanceof TraceError)) throw error;
    task.onProblem(`Trace ${id}: ${error.message}`);
    return undefined;
  });
}
