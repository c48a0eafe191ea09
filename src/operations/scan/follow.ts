import { readdirSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Message } from "../../protocol/operations";
import type { TraceInput } from "../../session/inputs";
import type { SelectedTraces } from "../../session/select-traces";
import type { Session } from "../../session/session";
import type { Task } from "../../session/task";
import { FileChanged, InputError } from "../../store/errors";
import type { TraceIndex } from "../../traces/index/trace-index";

const POLL_MS = 1000;

type Followed = TraceInput & { readonly file: string };

/** A log may have nothing in it yet, or end in half a row, and neither is a problem. */
export async function waitForTraces(session: Session, input: Followed, task: Task): Promise<SelectedTraces> {
  while (isEmpty(input.file)) await wait(task);
  return session.openTraces(input.file, input, { ...task, onProblem: () => undefined });
}

/** Does some work on a file's traces now, and again whenever the file has changed, until the task is cancelled. */
export async function followTraces(
  session: Session,
  input: Followed,
  task: Task,
  work: (traces: SelectedTraces) => Promise<void>,
): Promise<never> {
  const said = new Set<string>();
  let [last, earlier]: [TraceIndex | undefined, Message[]] = [undefined, []];
  for (;;) {
    const messages: Message[] = [];
    // A task of its own closes each round's index.
    await session.runTask({ signal: task.signal, onMessage: (message) => messages.push(message) }, async (round) => {
      let traces: SelectedTraces | undefined;
      try {
        traces = await session.openTraces(input.file, input, round);
        if (traces.index !== last) await work(traces);
        last = traces.index;
      } catch (error) {
        // A log that is rotated is gone, empty or another for a while.
        if (!(error instanceof (traces ? FileChanged : InputError))) throw error;
        round.onInfo(error.message);
      }
    });
    // A row that is broken in one round only was still being written.
    for (const { level, text } of messages) {
      if (said.has(text) || !earlier.some((other) => other.text === text)) continue;
      said.add(text);
      (level === "error" ? task.onProblem : task.onInfo)(text);
    }
    earlier = messages;
    await wait(task);
  }
}

function wait({ signal, onProgress }: Task): Promise<void> {
  onProgress?.({ title: "Waiting for more traces", done: 0, total: 1 });
  return setTimeout(POLL_MS, undefined, { signal });
}

function isEmpty(place: string): boolean {
  const stats = statSync(place, { throwIfNoEntry: false });
  return stats?.isDirectory() ? readdirSync(place).length === 0 : stats?.size === 0;
}
