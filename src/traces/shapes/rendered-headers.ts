/** The templates that open each turn with its role's name. */
import { TraceError } from "../../store/errors";
import type { RenderedTurnRange } from "./rendered-markers";
import { roleNamed } from "./roles";

const HEADERS = [
  // ChatML and Phi-4
  /<\|im_start\|>(\w+)(?:\r?\n|<\|im_sep\|>)/g,
  // Llama 3 and 4
  /<\|(?:start_header_id|header_start)\|>(\w+)<\|(?:end_header_id|header_end)\|>(?:\r?\n){0,2}/g,
  // Gemma
  /<start_of_turn>(\w+)\r?\n/g,
  /<\|turn>(\w+)\r?\n/g,
  // Granite
  /<\|start_of_role\|>(\w+)<\|end_of_role\|>/g,
  // Zephyr, Tülu and Phi-3
  /<\|(system|user|assistant|tool)\|>(?:\r?\n)?/g,
];

const OPENING = /^\s*(?:(?:<\|begin_of_text\|>|<\|endoftext\|>|<bos>|<s>)\s*)*(?=<\||<start_of_turn>)/;
const CLOSER =
  /<\|(?:im_end|eot_id|eom_id|eot|eom|end|call|return|end_of_text|endoftext)\|>|<(?:end_of_turn|turn\||eos|pad|\/s)>/g;

export function cutAtHeaders(text: string): RenderedTurnRange[] {
  const opening = OPENING.exec(text)?.[0].length;
  if (opening === undefined) return [];
  const headers = HEADERS.map((header) => [...text.matchAll(header)]).find((found) => found.at(0)?.index === opening);
  return (headers ?? []).flatMap(({ 0: header, 1: name, index }, place, all) => {
    const start = index + header.length;
    const body = text.slice(start, all.at(place + 1)?.index);
    // A prompt ends with the header of the reply that it asks for.
    if (!body && place > 0 && place === all.length - 1) return [];
    const role = roleNamed(name);
    if (!role)
      throw new TraceError(`it has a turn of the role "${name}", which is none of system, user, assistant and tool`);
    return [{ role, start, end: start + measureWithoutClosers(body) }];
  });
}

/** The length of a turn without the markers and padding that end it. */
export function measureWithoutClosers(body: string): number {
  let end = body.length;
  for (const { 0: closer, index } of [...body.matchAll(CLOSER)].reverse()) {
    if (body.slice(index + closer.length, end).trim()) break;
    end = index;
  }
  return end;
}
