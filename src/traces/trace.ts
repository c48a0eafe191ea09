import type { Role } from "../protocol/roles";
import { sha256 } from "../store/hash";
import type { DumpPlace } from "./dumps/metadata";
import { type Fields, toCanonicalJson } from "./fields";

export { type Role, ROLES, SCORED_ROLES } from "../protocol/roles";

export interface ToolCall {
  readonly id?: string;
  readonly name: string;
  /** As the row gives them: parsed, or as a string, which is JSON unless the model erred or the tool takes free text. */
  readonly arguments: unknown;
  /** Parsed arguments as the row spells them, where JavaScript would not, as with `1.0`. */
  readonly argumentsJson?: string;
}

interface ToolResult {
  readonly callId?: string;
  /** The tool's. */
  readonly name?: string;
}

/** What a chat is fed with besides its turns. The first turn carries it, so that turns are all that a reading needs. */
export interface ChatSettings {
  /** The definitions of the tools that the model was offered, in the row's own form and order of keys. */
  readonly tools?: readonly unknown[];
  /** The same list as the row spells it, where JavaScript would not, as with `1.0`. */
  readonly toolsJson?: string;
  /** The same definitions, where a message holds them as one text in `functions`, as OLMo 3's template reads them. */
  readonly functionsText?: string;
  /** Variables for the chat template, such as `enable_thinking`. */
  readonly templateOptions?: Fields;
  /** The ids that were sampled: of the whole rollout, or of its completion alone. */
  readonly tokenIds?: readonly number[];
  /** The prompt's ids, where the row has none of the completion. */
  readonly promptTokenIds?: readonly number[];
  /** Set in a dump. Such a trace is read from there, and never by a model. */
  readonly dumpPlace?: DumpPlace;
}

export interface Turn extends ChatSettings {
  readonly role: Role;
  readonly text: string;
  /** Set where the turn is a later part of one message, as a tool call is after the words that announce it. */
  readonly continues?: true;
  /**
   * Where the turn was cut from a longer text, what stood between it and the turn before: turn markers, or nothing.
   * A trace whose turns all have this can be fed as that text again.
   */
  readonly before?: string;
  /** Likewise, what followed the last turn. */
  readonly after?: string;
  /** Set on reasoning that came in a field, block or channel of its own. Other reasoning has its tags in its text. */
  readonly fromField?: true;
  /** The turn is this call, and its text is what {@link formatCall} gives. */
  readonly call?: ToolCall;
  /** Set on the calls of a message whose content is null or missing. A template can tell that from an empty text. */
  readonly lacksContent?: true;
  /** The turn is one or more calls in a syntax of the model's own, as OLMo 3's `function_calls` holds them. */
  readonly callsAsText?: true;
  /** Set on the first turn of a tool's result, where the row says which call or tool it is from. */
  readonly result?: ToolResult;
  /** Where the text only stands for a picture, a sound or a file, the hash of that block. */
  readonly mediaHash?: string;
}

export type Label = string | number | boolean;

export interface Trace {
  readonly id: string;
  readonly turns: readonly Turn[];
  /** As in the file. */
  readonly label: Label | null;
  readonly positive: boolean | null;
  /** The row's other numbers and texts, however long, by name. A nested one is named by its path, such as `metadata.model`. */
  readonly fields?: Readonly<Record<string, Label>>;
  /** Shared by traces that belong together, as the two of a chosen/rejected row do. */
  readonly group?: string;
}

/** The field that settles a trace's group, whatever its text has in common with that of a trace in another. */
export const FOLD_GROUP = "fold_group";

export function formatCall({ name, arguments: input, argumentsJson }: ToolCall): string {
  return `${name}(${argumentsJson ?? (typeof input === "string" ? input : JSON.stringify(input))})`;
}

/** A turn as it is while its file is indexed, and in any container. That is what a trace is known by. */
export function dropSpellings(turn: Turn): Turn {
  if (turn.toolsJson === undefined && turn.call?.argumentsJson === undefined) return turn;
  const call = turn.call && { ...turn.call, argumentsJson: undefined };
  const isUnedited = turn.call && turn.text === formatCall(turn.call);
  return { ...turn, toolsJson: undefined, call, text: call && isUnedited ? formatCall(call) : turn.text };
}

export function joinTurnText(turns: readonly Turn[]): string {
  return turns.map((turn) => turn.text).join("");
}

/** Different traces can share it. Users keep it in their files, so it cannot change. */
export function computeTextHash(turns: readonly Turn[]): string {
  return sha256(joinTurnText(turns.map(dropSpellings)));
}

/**
 * Only copies of one trace share it, and votes are filed under it, so it cannot change either.
 * A bare text has nothing but its text, and so keeps that hash.
 */
export function hashTrace({ turns }: Pick<Trace, "turns">): string {
  const tools = turns.at(0)?.tools && toCanonicalJson(turns[0].tools);
  const isBare = turns.every(({ role, before }) => role === "text" || (role === "reasoning" && before === ""));
  if (isBare && tools === undefined) return computeTextHash(turns);
  const parts = turns.map(dropSpellings).map(({ role, text, mediaHash }) => [role, text, mediaHash]);
  // No text holds the byte 0xFF, so none has the hash of a chat.
  return sha256(Buffer.concat([Buffer.of(0xff), Buffer.from(JSON.stringify([parts, tools]))]));
}

/** Some traces in order. Those of a file are read from the disk as they are asked for, so it can be of any size. */
export interface Traces<Kind extends Trace = Trace> extends Iterable<Kind> {
  readonly length: number;
  at(index: number): Kind | undefined;
}

export function lazyTraces(length: number, at: (index: number) => Trace): Traces {
  return {
    length,
    at: (index) => (index < length ? at(index) : undefined),
    *[Symbol.iterator]() {
      for (let index = 0; index < length; index++) yield at(index);
    },
  };
}

/** A hash of everything in some turns that is fed to the model. Journals keep it, so that of a plain chat cannot change. */
export function digestTurns(turns: readonly Turn[]): string {
  return sha256(JSON.stringify(turns.map((turn) => listFedParts(turn, turn.text))));
}

/** @param text The turn's text, or what stands for it. */
export function listFedParts(turn: Turn, text: string | number): unknown[] {
  const { role, continues, before, after, tokenIds } = turn;
  const { fromField, call, callsAsText, result, lacksContent } = turn;
  const settings = [turn.tools, turn.toolsJson, turn.functionsText, turn.templateOptions, turn.promptTokenIds];
  const plain = [role, text, continues, before, after, tokenIds];
  if (turn.dumpPlace) return [...plain, turn.dumpPlace];
  // A call's arguments are in its text.
  const called = call && [call.id, call.name, typeof call.arguments];
  const more = [fromField, called, callsAsText, result, lacksContent, ...settings];
  return more.some((part) => part !== undefined) ? [...plain, ...more] : plain;
}

/** The text's first words on one line, without the tag that every scratchpad starts with. */
export function firstWords(turns: readonly Turn[], length = 80): string {
  const opening = turns.find((turn) => turn.role !== "system" && turn.text.trim()) ?? turns.at(0);
  const words = (opening?.text ?? "")
    .slice(0, length * 8)
    .replace(/^\s*<\w+>(?=\s*\S)/, "")
    .replace(/\s+/g, " ")
    .trim();
  const characters = Array.from(words.slice(0, 2 * length + 1));
  return characters.slice(0, length).join("") + (characters.length > length ? "…" : "");
}
