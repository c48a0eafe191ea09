/** SWE-agent's `.traj`. Its `history` is the chat, and its `trajectory` tells the same steps again. */
import { groupBy } from "../../stats/summary";
import { type Fields, isFields, toList } from "../fields";
import { numberRows } from "./branches";

export function isSweStep(value: unknown): boolean {
  return isFields(value) && "action" in value && "observation" in value && "thought" in value;
}

export function isSweRun(row: unknown): boolean {
  if (!isFields(row)) return false;
  if (Array.isArray(row.attempts)) return row.attempts.some(isSweRun);
  const first = toList(row.history).at(0);
  if (!isFields(first) || first.role === undefined) return false;
  return (
    "agent" in first || toList(row.trajectory).some(isSweStep) || (isFields(row.info) && "exit_status" in row.info)
  );
}

/** A row for each attempt, and in it for each agent, since an agent is shown only its own messages. */
export function readSweRun(run: Fields): Fields[] {
  const { attempts, history: _history, trajectory: _steps, replay_config: _config, ...rest } = run;
  const id = rest.id ?? rest.instance_id;
  const tries = Array.isArray(attempts) ? attempts.filter(isFields) : [run];
  const rows = tries.flatMap(({ history, info }, attempt) =>
    [...groupBy(toList(history), (item) => (isFields(item) ? item.agent : undefined))].map(([agent, items]) => ({
      ...rest,
      ...(tries.length > 1 && { attempt }),
      id,
      run: id,
      agent,
      info,
      messages: items.map(toMessage),
    })),
  );
  return numberRows(rows);
}

export function isMiniSweRun({ trajectory_format: format, messages }: Fields): boolean {
  return typeof format === "string" && format.startsWith("mini-swe-agent") && Array.isArray(messages);
}

/** mini-SWE-agent ends a run with an `exit` message, which no model is sent, and which `info` repeats. */
export function readMiniSweRun(run: Fields): Fields[] {
  const messages = toList(run.messages).filter((message) => !isFields(message) || message.role !== "exit");
  return [{ ...run, messages }];
}

/** `thought` and `action` are parts of the content again. */
function toMessage(item: unknown): unknown {
  if (!isFields(item)) return item;
  const { thought: _thought, action: _action, ...message } = item;
  return message;
}
