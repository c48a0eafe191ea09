/** A transcript of Petri or Bloom: events that edit the chat of an auditor, that of its target, or both. */
import { TraceError } from "../../store/errors";
import { getField, type Fields, isFields, toList } from "../fields";
import { joinPrefills, numberRows, selectBranches } from "./branches";
import { applyPatch } from "./json-patch";
import { getRole } from "./messages";

/** Notes that stand among the messages, and that no model saw. */
const NOTES: readonly unknown[] = ["info", "api_failure"];

interface View {
  readonly messages: readonly unknown[];
  readonly tools: readonly unknown[];
}

export function isAuditEvent(value: unknown): boolean {
  return isFields(value) && value.type === "transcript_event" && isFields(value.edit);
}

export function isAuditTranscript({ events, metadata, target_messages: final }: Fields): boolean {
  return toList(events).some(isAuditEvent) || (Array.isArray(final) && isFields(metadata));
}

/** The target's chat as it ended, and each branch that was rolled back. The judge saw them all, so all have its scores. */
export function readAuditTranscript(transcript: Fields): Fields[] {
  const { events, messages: _auditor, target_messages: final, metadata, ...rest } = transcript;
  const { target_tools: tools, target_system_prompt: system, ...about } = isFields(metadata) ? metadata : {};
  const states = replay(toList(events).filter(isFields), toList(tools));
  if (toList(final).length > 0) states.push({ ...states[states.length - 1], messages: toList(final) });

  const id = getField(transcript, "id", "metadata.transcript_id", "transcript_id");
  const rows = selectBranches(states)
    .map((view) => ({ ...view, messages: joinPrefills(view.messages.flatMap(toMessage)) }))
    .filter(({ messages }) => messages.length > 0)
    .map((view, branch) => {
      const lacksSystem = system && !view.messages.some((message) => getRole(message) === "system");
      const messages = lacksSystem ? [{ role: "system", content: system }, ...view.messages] : view.messages;
      return { ...rest, metadata: about, id, audit: id, rolled_back: branch > 0, tools: view.tools, messages };
    });
  if (rows.length === 0) throw new TraceError("its target was sent no message");
  return numberRows(rows);
}

/** The target's view before each edit that may take something back, and at the end. */
function replay(events: readonly Fields[], tools: readonly unknown[]): View[] {
  const states: View[] = [];
  let view: View = { messages: [], tools };
  for (const { type, model = "target", tool, view: views, edit } of events) {
    if (type === "tool_creation_event" && model === "target" && isFields(tool)) {
      const others = view.tools.filter((known) => !isFields(known) || known.name !== tool.name);
      view = { ...view, tools: [...others, tool] };
    } else if (isFields(edit) && [views].flat().includes("target")) {
      if (edit.operation !== "add") states.push(view);
      view = { ...view, messages: applyEdit(view.messages, edit) };
    }
  }
  return [...states, view];
}

function applyEdit(messages: readonly unknown[], edit: Fields): readonly unknown[] {
  switch (edit.operation) {
    case "add":
      return [...messages, edit.message];
    case "reset":
      return toList(edit.new_messages);
    case "json_patch":
      return toList(applyPatch(messages, toList(edit.patch)));
    case "rollback": {
      if (!edit.to_id) return messages.slice(0, Math.max(0, messages.length - Number(edit.count ?? 1)));
      const kept = messages.findIndex((message) => isFields(message) && message.id === edit.to_id);
      if (kept < 0) throw new TraceError("it rolls back to a message that the target's chat does not hold");
      return messages.slice(0, kept + 1);
    }
    default:
      throw new TraceError(`it has an edit of the unknown kind ${JSON.stringify(edit.operation)}`);
  }
}

/** Early transcripts keep the role under `type`. */
function toMessage(message: unknown): unknown[] {
  if (!isFields(message)) return [message];
  const role = message.role ?? message.type;
  return NOTES.includes(role) ? [] : [{ ...message, role }];
}
