/** The turns before and after a model has continued a trace. */
import type { Start } from "../protocol/continuing";
import { TraceError } from "../store/errors";
import { splitReasoning } from "../traces/shapes/reasoning-tags";
import { SCORED_ROLES, joinTurnText, type Turn } from "../traces/trace";

export function turnsBefore(turns: readonly Turn[], start: Start): Turn[] {
  const isBare = turns.every(({ role, before }) => role === "text" || before === "");
  switch (start.kind) {
    case "end":
      return turns.slice(0, turns.findLastIndex(({ role, text }) => text || !SCORED_ROLES.includes(role)) + 1);
    case "anew":
      if (isBare) throw new TraceError("It is a bare text, so it has no reply to regenerate.");
      return withoutMarkers(turns.slice(0, turns.findLastIndex(({ role }) => !SCORED_ROLES.includes(role)) + 1));
    case "answer":
      if (!isBare) throw new TraceError("It is a chat already, and not a bare text to put to the model.");
      return [{ role: "user", text: joinTurnText(turns) }];
    case "message":
      if (isBare) throw new TraceError("It is a bare text, so no message can be added to it.");
      return [...withoutMarkers(turns), { role: "user", text: start.text }];
  }
}

/**
 * The turns up to a place in one of them. Spaces before the cut are dropped, as a space belongs to the token after it.
 * A template cannot express half a tool call, so a cut in one moves to its start.
 */
export function turnsUpTo(turns: readonly Turn[], turn: number, offset: number): Turn[] {
  if (turns[turn].call && offset < turns[turn].text.length) return withoutMarkers(turns.slice(0, turn));
  const text = turns[turn].text.slice(0, offset).replace(/ +$/, "");
  return withoutMarkers([...turns.slice(0, turn), { ...turns[turn], text }]);
}

export function turnsAfter(before: readonly Turn[], reply: string): Turn[] {
  if (!endsInAnswer(before)) return [...before, { role: "assistant", text: reply }];
  const last = before[before.length - 1];
  if (last.call) return [...before, { role: "assistant", text: reply, continues: true }];
  const grown = { ...last, text: last.text + reply };
  // Reasoning that was open may have been closed, and the answer begun.
  const parts = last.role === "reasoning" ? splitReasoning({ ...grown, role: "assistant", fromField: undefined }) : [];
  return [...before.slice(0, -1), ...(parts.length > 1 ? parts : [grown])];
}

/** Whether an answer goes on with the last turn, rather than opening one of its own. */
export function endsInAnswer(turns: readonly Turn[]): boolean {
  const last = turns.at(-1);
  return !!last?.text && SCORED_ROLES.includes(last.role);
}

/** A rollout's own ids and markers say nothing of how a turn after its last is opened. */
export function withoutMarkers(turns: readonly Turn[]): Turn[] {
  return turns.map((turn) => ({
    ...turn,
    before: turn.before === "" ? "" : undefined,
    after: undefined,
    tokenIds: undefined,
    promptTokenIds: undefined,
  }));
}
