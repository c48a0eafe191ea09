/** Claude Code's logs, where a line is one block of a message, or bookkeeping. */
import { type Fields, isFields, lookUp } from "../fields";
import type { Log } from "./log";

interface Message {
  readonly role: unknown;
  readonly id?: unknown;
  readonly model?: unknown;
  readonly content: readonly unknown[];
  readonly entry: Fields;
}

/** The command that empties the model's context, under each of its names. */
const CLEAR = /^\s*(?:<command-message>\w*<\/command-message>\s*)?<command-name>\/?(?:clear|reset|new)<\/command-name>/;
/** What the program writes, as the user, about a command that no model answers. */
const COMMAND = /^\s*<(?:local-)?command-/;

function isMessageEntry(value: unknown): boolean {
  return isFields(value) && (value.type === "user" || value.type === "assistant") && isFields(value.message);
}

/** An exported log may have lost its ids. Rows that only look like its lines have one speaker. */
export function isClaudeCodeLog(first: readonly unknown[]): boolean {
  const entries = first.filter(isFields).filter(isMessageEntry);
  const hasIds = entries.some((entry) => "sessionId" in entry || "session_id" in entry || "parentUuid" in entry);
  return hasIds || new Set(entries.map(({ type }) => type)).size > 1;
}

/** How far a thread had come at some line. */
interface Place {
  readonly agent: unknown;
  readonly isSidechain: boolean;
  readonly thread: readonly Message[];
  readonly length: number;
  readonly entry: Fields;
}

/**
 * Gathers a log's lines into chats: one for each session and subagent, and one more each time that the chat was
 * cleared, or a prompt or a reply was taken back.
 */
export class ClaudeCodeLog implements Log {
  private readonly cleared: Message[][] = [];
  private readonly threads = new Map<unknown, Message[]>();
  private readonly abandoned: Message[][] = [];
  private readonly reached = new Map<unknown, Place>();
  /** Only in a log with links does a line without a parent start again. */
  private hasLinks = false;
  private session: unknown;

  add(entry: unknown): void {
    if (!isFields(entry) || this.isRepeated(entry)) return;
    const parent = this.reached.get(entry.parentUuid);
    this.hasLinks ||= parent !== undefined;
    const agent = this.findAgent(entry, parent);
    let thread = this.threads.get(agent) ?? [];
    const message = getMessage(entry);
    const typed = message?.role === "user" ? message.content : entry.subtype === "local_command" ? [entry.content] : [];
    if (startsWith(typed, CLEAR)) {
      // The note that announces a command is written before it.
      const end = thread.findLastIndex((earlier) => !earlier.entry.isMeta) + 1;
      if (thread.some(isSpoken)) {
        this.cleared.push(thread.slice(0, end));
        thread = thread.slice(end);
      }
    } else if (message) {
      const from = entry.parentUuid === null && this.hasLinks ? { thread, length: 0 } : parent;
      const isFromOldBranch = parent?.agent === agent && parent?.thread !== thread;
      if (from && thread.length > 0 && startsBranch(message, from.thread.slice(from.length), isFromOldBranch)) {
        this.abandoned.push(thread);
        thread = from.thread.slice(0, from.length);
      }
    }
    if (message) thread.push(message);
    this.threads.set(agent, thread);
    const place = { agent, isSidechain: Boolean(entry.isSidechain), thread, length: thread.length };
    if (entry.uuid) this.reached.set(entry.uuid, { ...place, entry });
  }

  chats(): Fields[] {
    const all = [...this.cleared, ...this.threads.values(), ...this.abandoned.toReversed()];
    const spoken = all.filter((chat) => chat.some(isSpoken));
    return (spoken.length > 0 ? spoken : all.filter(({ length }) => length > 0)).map((chat) => {
      const { entry } = chat[chat.length - 1];
      const { sessionId: session = entry.session_id, agentId, cwd, gitBranch, version, isSidechain } = entry;
      const model = chat.findLast((message) => message.model)?.model;
      const label = chat.findLast((message) => message.entry.label !== undefined)?.entry.label;
      const compactions = chat.filter((message) => message.entry.isCompactSummary).length;
      const about = {
        session,
        label,
        model,
        cwd,
        gitBranch,
        version,
        isSidechain,
        ...(compactions && { compactions }),
      };
      return { id: agentId ?? session, ...about, messages: joined(chat) };
    });
  }

  /** A resumed session copies its earlier lines. Another line of the same id is from a log whose ids were rewritten. */
  private isRepeated({ uuid, message }: Fields): boolean {
    const earlier = this.reached.get(uuid)?.entry;
    const spell = (value: unknown) => JSON.stringify(isFields(value) && value.content);
    return earlier !== undefined && spell(earlier.message) === spell(message);
  }

  private findAgent(entry: Fields, parent: Place | undefined): unknown {
    this.session = entry.sessionId ?? entry.session_id ?? this.session;
    // A resumed session has a new id, and goes on from a line of the old one.
    if (!entry.isSidechain)
      return entry.parent_tool_use_id ?? (parent?.isSidechain === false ? parent.agent : this.session);
    // Older logs give a subagent no id, so that only its first line's tells it from another.
    return entry.agentId ?? (parent?.isSidechain ? parent.agent : "parentUuid" in entry ? entry.uuid : "subagent");
  }
}

function startsWith(content: readonly unknown[], pattern: RegExp): boolean {
  const text = isFields(content[0]) ? content[0].text : content[0];
  return typeof text === "string" && pattern.test(text);
}

function isSpoken({ entry, content }: Message): boolean {
  return !entry.isMeta && !startsWith(content, COMMAND);
}

function getMessage(entry: Fields): Message | undefined {
  // What the user types while the model works.
  if (lookUp(entry, "attachment.type") === "queued_command")
    return { role: "user", content: [lookUp(entry, "attachment.prompt")].flat(), entry: { ...entry, isMeta: true } };
  // The program, and no model, writes the messages of this name: "API Error", for one.
  if (!isFields(entry.message) || entry.message.model === "<synthetic>") return undefined;
  if (!isMessageEntry(entry) && entry.message.role === undefined) return undefined;
  const { role = entry.type, id, model, content } = entry.message;
  return { role, id, model, content: [content].flat(), entry };
}

/**
 * Parallel tool calls fork the tree too, so only a prompt or a reply that takes the place of another starts a branch.
 * @param passedOver What has followed the message's parent until now.
 */
function startsBranch(message: Message, passedOver: readonly Message[], isFromOldBranch: boolean): boolean {
  if (isPrompt(message)) return isFromOldBranch || passedOver.some(isPrompt);
  const isOtherReply = ({ role, id }: Message) => role === "assistant" && (id === undefined || id !== message.id);
  return message.role === "assistant" && passedOver.length > 0 && passedOver.every(isOtherReply);
}

function isPrompt({ role, content, entry }: Message): boolean {
  return role === "user" && !entry.isMeta && !content.some((block) => isFields(block) && block.type === "tool_result");
}

function joined(chat: readonly Message[]): Fields[] {
  const messages: { role: unknown; id: unknown; content: unknown[] }[] = [];
  for (const { role, id, content } of chat) {
    const last = messages.at(-1);
    if (id !== undefined && last?.id === id) last.content.push(...content);
    else messages.push({ role, id, content: [...content] });
  }
  return messages;
}
