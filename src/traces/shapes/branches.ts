/** A record may hold several chats that belong together, as where a part of one was taken back. */
import { type Fields, isFields, lookUp } from "../fields";
import { getRole } from "./messages";

/** An id that is taken gets the row's place among them. */
export function numberRows(rows: readonly Fields[]): Fields[] {
  const taken = new Set<unknown>();
  return rows.map((row, index) => {
    const isTaken = taken.has(row.id);
    taken.add(row.id);
    return isTaken && typeof row.id === "string" ? { ...row, id: `${row.id}:${index}` } : row;
  });
}

/**
 * The state that a chat ended in, and then, latest first, each earlier one with a reply that no later one has.
 * @param states In the order of time.
 */
export function selectBranches<State extends { readonly messages: readonly unknown[] }>(
  states: readonly State[],
): State[] {
  const branches: State[] = [];
  for (const state of states.toReversed()) {
    const told = state.messages.slice(0, state.messages.findLastIndex(isReply) + 1);
    if (!branches.some(({ messages }) => holdsChat(messages, told))) branches.push(state);
  }
  return branches;
}

/** The target went on from a prefill, within one message. */
export function joinPrefills(messages: readonly unknown[]): unknown[] {
  const joined: unknown[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (isFields(last) && isPrefill(last) && isFields(message) && isReply(message)) {
      const [start, rest] = [last.content, message.content];
      const content = typeof start === "string" && typeof rest === "string" ? start + rest : [start, rest];
      joined[joined.length - 1] = { ...message, content };
    } else joined.push(message);
  }
  return joined;
}

function isReply(message: unknown): boolean {
  return getRole(message) === "assistant" && !isPrefill(message);
}

/** The auditor writes these as the start of the target's reply. */
function isPrefill(message: unknown): boolean {
  return isFields(message) && lookUp(message, "metadata.prefill") === true;
}

function holdsChat(whole: readonly unknown[], start: readonly unknown[]): boolean {
  // Petri later sends a reply joined to its prefill, under the prefill's id.
  const ids = start
    .slice(isPrefill(start.at(-2)) ? -2 : -1)
    .flatMap((message) => (isFields(message) ? (message.id ?? []) : []));
  if (whole.some((message) => isFields(message) && ids.some((id) => id === message.id))) return true;
  const spell = (message: unknown) =>
    JSON.stringify(isFields(message) ? [message.role, message.content, message.tool_calls] : message);
  return start.every((message, index) => message === whole[index] || spell(message) === spell(whole[index]));
}
