import { setTimeout } from "node:timers/promises";
import type { Message } from "../../protocol/operations";
import type { TraceInput } from "../../session/inputs";
import type { SelectedTraces } from "../../session/select-traces";
import type { Session } from "../../session/session";
import type { Task } from "../../session/task";
import type { TraceIndex } from "../../traces/index/trace-index";

const POLL_MS = 1000;

/** Does some work on a file's traces now, and again whenever the file has changed, until the task is cancelled. */
export async function followTraces(
  session: Session,
  input: TraceInput & { readonly file: string },
  task: Task,
  work: (traces: SelectedTraces) => Promise<void>,
): Promise<never> {
  const { signal } = task;
  const said = new Set<string>();
  let [last, earlier]: [TraceIndex | undefined, Message[]] = [undefined, []];
  for (;;) {
    const messages: Message[] = [];
    // A task of its own closes each round's index.
    await session.runTask({ signal, onMessage: (message) => messages.push(message) }, async (round) => {
      const traces = await session.openTraces(input.file, input, round);
      // A row that is broken in one round only was still being written.
      for (const { level, text } of messages) {
        if (said.has(text) || !earlier.some((other) => other.text === text)) continue;
        said.add(text);
        (level === "error" ? task.onProblem : task.onInfo)(text);
      }
      if (traces.index !== last) await work(traces);
      last = traces.index;
    });
    earlier = messages;
    task.onProgress?.({ title: "Waiting for more traces", done: 0, total: 1 });
    await setTimeout(POLL_MS, undefined, { signal });
  }
}
