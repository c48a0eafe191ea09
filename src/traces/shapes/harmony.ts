/** gpt-oss's layout. A message's header names its author, and may name a channel and a recipient. */
import type { Role, Turn } from "../trace";
import { measureWithoutClosers } from "./rendered-headers";
import type { RenderedTurnRange } from "./rendered-markers";
import { roleNamed } from "./roles";

const OPENING = /^\s*(?:<\|startoftext\|>\s*)?(?=<\|(?:start|channel)\|>)/;
const REPLY = /^(?:<\|start\|>assistant)?<\|channel\|>/;
const START = "<|start|>";
const BODY = "<|message|>";

/** A decoder that skips special tokens leaves a reply as `analysis…assistantfinal…`. */
const BARE_HEADER = /^(?:analysis|final)|assistant(?:analysis|commentary|final)/g;
const BARE_REPLY = /^analysis(?:[A-Z][a-z]|[^]*assistant(?:final|commentary))/;

export function cutHarmony(text: string): RenderedTurnRange[] {
  const opening = OPENING.exec(text)?.[0].length;
  return opening === undefined || !text.includes(BODY) ? [] : cutMessages(text, opening);
}

function cutMessages(text: string, opening: number): RenderedTurnRange[] {
  let start = opening;
  const ranges = text
    .slice(opening)
    .split(START)
    .flatMap((message) => {
      const offset = start;
      start += message.length + START.length;
      return cutMessage(message, offset);
    });
  // One reply is several messages, until its final one.
  return ranges.map((range, place) =>
    place > 0 && range.role === "assistant" && ranges[place - 1].role === "reasoning"
      ? { ...range, continues: true }
      : range,
  );
}

/** An assistant's text that has its channels in it, without them. Undefined for any other. */
export function readHarmonyReply(text: string): Turn[] | undefined {
  if (!REPLY.test(text) && !BARE_REPLY.test(text)) return undefined;
  return cutMessages(text, 0).map(({ start, end, role, fromField, continues }) => ({
    role,
    text: text.slice(start, end),
    fromField,
    continues,
  }));
}

function cutMessage(message: string, offset: number): RenderedTurnRange[] {
  const end = offset + measureWithoutClosers(message);
  const headerEnd = message.indexOf(BODY);
  if (headerEnd < 0) {
    // A prompt ends with the start of a header, and a reply may have lost its markers.
    const lead = /^(?:assistant)?(?:<\|channel\|>)?/.exec(message)?.[0].length ?? 0;
    return cutBareReply(message.slice(lead, end - offset), offset + lead);
  }
  const header = message.slice(0, headerEnd);
  const body = { start: offset + headerEnd + BODY.length, end };
  // A reply's first message goes on from the prompt's last words, which name the assistant.
  const author = /^[^\s<]+/.exec(header)?.[0] ?? "assistant";
  const role = roleNamed(author);
  if (!role) return [{ ...body, role: "tool", result: { name: author.replace(/^functions\./, "") } }];
  if (role !== "assistant") return [{ ...body, role }];

  const recipient = /(?<=\bto=)[^\s<]+/.exec(header);
  if (!recipient) return [{ ...body, ...describeChannel(/<\|channel\|>(\w+)/.exec(header)?.[1]) }];
  const start = offset + recipient.index;
  return [
    { role, start, end: start + recipient[0].length },
    { ...body, role, continues: true },
  ];
}

function cutBareReply(reply: string, offset: number): RenderedTurnRange[] {
  const headers = [...reply.matchAll(BARE_HEADER)];
  const first: RenderedTurnRange = {
    role: "assistant",
    start: offset,
    end: offset + (headers.at(0)?.index ?? reply.length),
  };
  const rest = headers.map(({ 0: header, index }, place) => ({
    ...describeChannel(header.replace("assistant", "")),
    start: offset + index + header.length,
    end: offset + (headers.at(place + 1)?.index ?? reply.length),
  }));
  return [first, ...rest]
    .filter(({ start, end }) => reply.slice(start - offset, end - offset).trim())
    .map((range) => ({ ...range, isUnmarked: true }));
}

function describeChannel(channel: string | undefined): { role: Role; fromField?: true } {
  return channel === "analysis" ? { role: "reasoning", fromField: true } : { role: "assistant" };
}
