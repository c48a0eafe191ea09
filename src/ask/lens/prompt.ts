import type { Lens } from "../../lenses/lens";
import { describeReplaced } from "../../models/encoding";
import type { Piece, Tokenizer } from "../../models/tokenizer";
import { type Token, tokenize } from "../../readings/tokens";
import { TraceError } from "../../store/errors";
import { SCORED_ROLES, joinTurnText, type Turn } from "../../traces/trace";
import { endsInAnswer, withoutMarkers } from "../continuation-turns";

/** What the model reads before it answers. */
export interface Prompt {
  readonly ids: readonly number[];
  /** The space after `Assistant:` in a chat with no template. It belongs to the answer's first token, and not to its text. */
  readonly gap: string;
  /** The characters that are fed as U+FFFD. */
  readonly replaced?: readonly string[];
}

/** The turns as a reading has them, but left open: with no mark that ends the last, or else with one that opens the reply. */
export async function buildPrompt(turns: readonly Turn[], lens: Lens): Promise<Prompt> {
  if (!joinTurnText(turns)) throw new TraceError("There is no text to answer.");
  const last = turns.length - 1;
  if (endsInAnswer(turns)) {
    const { tokens, replaced } = await tokenize(turns, lens);
    return {
      ids: getIds(tokens.slice(0, tokens.findLastIndex(({ place }) => place?.turn === last) + 1)),
      gap: "",
      replaced,
    };
  }
  if (SCORED_ROLES.includes(turns[last].role)) return buildPrompt(turns.slice(0, last), lens);

  const chat = withoutMarkers(turns);
  if (lens.chatTemplate) {
    const { tokens, replaced } = await tokenize(chat, lens, true);
    return { ids: getIds(tokens), gap: "", replaced };
  }
  const { tokens, text, replaced } = await tokenize([...chat, { role: "assistant", text: "a" }], lens);
  const reply = tokens.findIndex(({ place }) => place?.turn === chat.length);
  return { ids: getIds(tokens.slice(0, reply)), gap: text[tokens[reply].span.start] === " " ? " " : "", replaced };
}

/** An answer is tokenised by itself, so that every answer follows the same tokens of the prompt. */
export async function encodeAnswer(answer: string, { gap }: Prompt, tokenizer: Tokenizer): Promise<number[]> {
  const piece: Piece = { text: /^\s/.test(answer) ? answer : gap + answer, origin: "trace" };
  // Some tokenizers put a space before their input, so something has to come first. It is left out where it merges with the answer.
  const { tokens, replaced } = await tokenizer.encode([{ text: "\n", origin: "template" }, piece]);
  if (replaced.length > 0) throw new TraceError(`A choice has no probability. ${describeReplaced(replaced)}`);
  const own = tokens.filter(({ span }) => span.end > 1);
  return getIds(own[0].span.start === 1 ? own : (await tokenizer.encode([piece])).tokens);
}

function getIds(tokens: readonly Pick<Token, "id">[]): number[] {
  return tokens.map(({ id }) => id);
}
