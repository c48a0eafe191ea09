/** Codex's rollouts. Their `response_item` lines are what the model was sent, and their events repeat that for the screen. */
import { type Fields, isFields, toList, lookUp } from "../fields";
import type { Log } from "./log";

const LINE_TYPES: readonly unknown[] = ["session_meta", "response_item", "turn_context", "event_msg"];
const HEADER_KEYS = ["id", "timestamp", "instructions", "git"];

/** Codex sends its own notes as the user, too. */
const NOTE = /^\s*(?:<[a-z]+_[a-z_]+[ >]|<skill>|# AGENTS\.md)/;

interface Session {
  readonly meta: Fields;
  items: Fields[];
  readonly rolledBack: Fields[][];
  model?: unknown;
  compactions: number;
}

export function isCodexLog(first: readonly unknown[]): boolean {
  return (
    isHeader(first.at(0)) || first.some((line) => isFields(line) && LINE_TYPES.includes(line.type) && line.payload)
  );
}

/** Early rollouts have this as their first line, and then bare items. */
function isHeader(line: unknown): boolean {
  if (!isFields(line) || !line.id || !line.timestamp) return false;
  return "instructions" in line && Object.keys(line).every((key) => HEADER_KEYS.includes(key));
}

export class CodexLog implements Log {
  private readonly sessions: Session[] = [];

  add(line: unknown): void {
    if (!isFields(line)) return;
    const payload = isFields(line.payload) ? line.payload : line;
    const type = isHeader(line) ? "session_meta" : payload === line && line.type ? "response_item" : line.type;
    let session = this.sessions.at(-1);
    // A fork starts with its own header and then its parent's, and a resumed session may repeat its own.
    if (!session || (type === "session_meta" && session.items.length > 0 && payload.id !== session.meta.id)) {
      session = { meta: type === "session_meta" ? payload : {}, items: [], rolledBack: [], compactions: 0 };
      this.sessions.push(session);
    }

    if (type === "response_item" && payload.type !== "ghost_snapshot") session.items.push(toItem(payload));
    else if (type === "turn_context") session.model = payload.model;
    else if (type === "compacted") {
      session.compactions++;
      if (payload.message) session.items.push({ role: "user", content: payload.message });
    } else if (payload.type === "thread_rolled_back") {
      const prompts = session.items.flatMap((item, index) => (isPrompt(item) ? [index] : []));
      const first = prompts.at(Math.max(0, prompts.length - Number(payload.num_turns)));
      if (first === undefined) return;
      session.rolledBack.unshift(session.items);
      session.items = session.items.slice(0, first);
    }
  }

  chats(): Fields[] {
    return this.sessions.flatMap(({ meta, items, rolledBack, model, compactions }) => {
      const { id, cwd, cli_version: version, base_instructions: instructions, dynamic_tools: tools, git } = meta;
      const system = isFields(instructions) ? instructions.text : instructions;
      const common = { id, session: id, model, cwd, version, git, system, tools, ...(compactions && { compactions }) };
      return [items, ...rolledBack].filter(({ length }) => length > 0).map((messages) => ({ ...common, messages }));
    });
  }
}

/** Another agent's message comes in as the user's does. */
function toItem(payload: Fields): Fields {
  if (payload.type !== "agent_message") return payload;
  const isEncrypted = (block: unknown) => isFields(block) && block.type === "encrypted_content";
  return {
    role: "user",
    content: toList(payload.content).map((block) => (isEncrypted(block) ? "[redacted message]" : block)),
  };
}

function isPrompt({ type, role, content }: Fields): boolean {
  const isNote = (block: unknown) => isFields(block) && NOTE.test(String(lookUp(block, "text")));
  return type === "message" && role === "user" && !toList(content).some(isNote);
}
