/** Feeds a rollout the exact tokens that were sampled, which encoding its text again would not always give. */
import type { Encoding } from "../models/encoding";
import type { Tokenizer } from "../models/tokenizer";
import { span } from "../store/units";
import { SCORED_ROLES, type Turn } from "../traces/trace";
import type { Departure } from "./layout/departures";
import { type Location, TurnLocator } from "./locate";
import { placeTokens, type Token } from "./turn-ranges";

/** Tokens with their places in a trace. */
export interface Fed {
  readonly text: string;
  readonly tokens: readonly Token[];
  /** The characters that were fed as U+FFFD. */
  readonly replaced: readonly string[];
  readonly departures: readonly Departure[];
  /** Where the tokens of `tokenIds` start. */
  readonly sampledFrom?: number;
}

export interface Feeder {
  readonly tokenizer: Tokenizer;
  /** Lays out and encodes the first turns, and opens the reply where they are not all. */
  feed(count: number): Promise<Fed>;
}

/** More than any template puts between the generation prompt and the reply's first words. */
const LONGEST_LEAD = 120;

/**
 * Feeds the ids of a whole rollout, or those of its completion after the prompt that the template gives.
 * Undefined where they decode to neither, as another tokenizer's do not.
 */
export async function feedSampled(turns: readonly Turn[], ids: Encoding, feeder: Feeder): Promise<Fed | undefined> {
  const { fed, first, lead } = findTurns(turns, turns.length, ids, feeder.tokenizer);
  if (first === 0) return { ...fed, sampledFrom: 0 };
  const from = turns.findIndex((_, turn) => turn >= first && opensReply(turns, turn));
  if (from < 0 || lead.length > LONGEST_LEAD || turns.slice(first, from).some(({ text }) => text.trim()))
    return undefined;

  const prompt = await feeder.feed(from);
  // Ids that open the reply themselves hold some other prompt.
  const opening = prompt.tokens.slice(prompt.tokens.findLastIndex(({ place }) => place) + 1);
  if (
    opening.some(
      ({ id }) => feeder.tokenizer.isSpecial(id) && lead.includes(feeder.tokenizer.spellingOfSpecial(id) ?? ""),
    )
  )
    return undefined;
  return { ...concatenate(prompt, fed), sampledFrom: prompt.tokens.length };
}

/** Feeds the ids of a prompt, and then the reply as the template lays it out. */
export async function feedAfterPrompt(turns: readonly Turn[], ids: Encoding, feeder: Feeder): Promise<Fed | undefined> {
  const count = turns.findLastIndex(({ role }) => !SCORED_ROLES.includes(role)) + 1;
  const { fed, first } = findTurns(turns, count, ids, feeder.tokenizer);
  if (first > 0 || count === 0) return undefined;
  if (count === turns.length) return fed;

  const [prompt, whole] = [await feeder.feed(count), await feeder.feed(turns.length)];
  const firstWords = whole.tokens.findIndex(({ place }) => place && place.turn >= count);
  const afterPrompt = whole.text.startsWith(prompt.text)
    ? whole.tokens.findIndex(({ span }) => span.end > prompt.text.length)
    : firstWords;
  const tokens = afterPrompt < 0 ? [] : whole.tokens.slice(afterPrompt);
  const offset = tokens.at(0)?.span.start ?? whole.text.length;
  return concatenate(fed, { ...whole, text: whole.text.slice(offset), tokens: shift(tokens, -offset) });
}

function opensReply(turns: readonly Turn[], turn: number): boolean {
  return turn > 0 && SCORED_ROLES.includes(turns[turn].role) && !SCORED_ROLES.includes(turns[turn - 1].role);
}

/**
 * Looks for the first `count` turns, from the last backwards, until one is not there.
 * @returns The first turn from which on all were found, and the text before them.
 */
function findTurns(turns: readonly Turn[], count: number, ids: Encoding, tokenizer: Tokenizer) {
  const locator = new TurnLocator(turns, ids, (id) => tokenizer.isSpecial(id));
  const lastReply = turns.findLastIndex(({ role }) => !SCORED_ROLES.includes(role)) + 1;
  // The template that made the prompt may have dropped earlier reasoning, and the model then never had it.
  const mayLack = (turn: number) => turn < lastReply && turns[turn].role === "reasoning";
  const locations = new Map<number, Location>();
  let [first, limit] = [count, ids.text.length];
  for (; first > 0; first--) {
    if (mayLack(first - 1) || !turns[first - 1].text.trim()) continue;
    const location = locator.locate(first - 1, limit);
    if (!location) break;
    locations.set(first - 1, location);
    limit = location.start;
  }

  let lacksReasoning = false;
  limit = ids.text.length;
  for (let turn = count - 1; turn >= first; turn--) {
    if (mayLack(turn) && turns[turn].text.trim()) {
      let before = turn - 1;
      while (before >= first && !locations.has(before)) before--;
      const location = locator.locate(turn, limit);
      if (location && location.start >= (locations.get(before)?.end ?? 0)) locations.set(turn, location);
      else lacksReasoning = true;
    }
    limit = locations.get(turn)?.start ?? limit;
  }

  const ranges = [...locations.values()].sort((a, b) => a.start - b.start).flatMap(({ ranges }) => ranges);
  const departures: Departure[] = lacksReasoning ? ["sampled"] : [];
  const fed: Fed = { text: ids.text, tokens: placeTokens(ids, ranges, turns), replaced: [], departures };
  return { fed, first, lead: ids.text.slice(0, limit) };
}

function concatenate(head: Fed, tail: Fed): Fed {
  return {
    text: head.text + tail.text,
    tokens: [...head.tokens, ...shift(tail.tokens, head.text.length)],
    replaced: [...head.replaced, ...tail.replaced],
    departures: [...new Set([...head.departures, ...tail.departures])],
  };
}

function shift(tokens: readonly Token[], offset: number): Token[] {
  return tokens.map((token) => ({ ...token, span: span(token.span.start + offset, token.span.end + offset) }));
}
