import path from "node:path";
import { Task, tasks, ProcessExecution, TaskScope } from "vscode";
import type { Invocation } from "../../studies/fine-tuning/spec";

/** A process task, for which no shell reads the arguments. Gives its exit status, or nothing if it was ended. */
export async function runTask({ program, args, cwd }: Invocation): Promise<number | undefined> {
  // VS Code would fill in `${…}`, and has no way to escape it.
  if ([program, cwd].some((text) => text.includes("${")))
    throw new Error("A task cannot run in a path that holds ${. Rename it.");
  const isOurs = ({ definition }: Task) => definition.type === "tracescope" && definition.folder === cwd;
  if (tasks.taskExecutions.some(({ task }) => isOurs(task))) throw new Error("This training is running already.");
  const execution = new ProcessExecution(program, args, { cwd });
  const name = `Fine-tune ${path.basename(cwd)}`;
  const task = new Task({ type: "tracescope", folder: cwd }, TaskScope.Workspace, name, "Trace Scope", execution, []);
  return new Promise((resolve, reject) => {
    let status: number | undefined;
    const listeners = [
      tasks.onDidEndTaskProcess((event) => isOurs(event.execution.task) && (status = event.exitCode)),
      tasks.onDidEndTask((event) => {
        if (!isOurs(event.execution.task)) return;
        for (const listener of listeners) listener.dispose();
        resolve(status);
      }),
    ];
    tasks.executeTask(task).then(undefined, reject);
  });
}
