import { showOnOneLine } from "../../../protocol/wording";
import { PAGE_SCHEME } from "../../../protocol/lsp";
import type { Example, TakeExample } from "../../../protocol/probes";
import { InputError } from "../../../store/errors";
import { bareTextTurns } from "../../../traces/bare-text";
import { firstWords, SCORED_ROLES, type Turn } from "../../../traces/trace";
import type { RequestHandlerFn } from "../context";
import { tokensIn } from "../readings/token-ranges";

export const takeExample: RequestHandlerFn<typeof TakeExample> = async ({ documents, files }, source) => {
  if ("text" in source) return buildExample(bareTextTurns(source.text));
  const { uri, range } = source;
  if (!range && uri.startsWith(`${PAGE_SCHEME}:`)) return buildExample((await files.page(uri)).trace.turns);
  const reading = documents.requireReading(uri);
  const { turns } = (await reading.source).trace;
  if (!range) return buildExample(turns);

  const { analysis, ranges } = await reading.until(() => true);
  const places = tokensIn(ranges, range).flatMap((position) => analysis.input.tokens[position].place ?? []);
  const spans = turns.flatMap((_, turn) => {
    const own = places.filter((place) => place.turn === turn);
    return own.length > 0 ? [{ turn, start: own[0].span.start, end: own[own.length - 1].span.end }] : [];
  });
  return buildExample(turns, spans);
};

function buildExample(turns: readonly Turn[], spans?: Example["spans"]): Example {
  const marked = spans?.map(({ turn, start, end }) => ({ ...turns[turn], text: turns[turn].text.slice(start, end) }));
  const counted = marked ?? turns.filter(({ role }) => SCORED_ROLES.includes(role));
  if (!counted.some(({ text }) => text.trim()))
    throw new InputError("There is no text to mark here. Select some words of a trace.");
  return { turns, spans, firstWords: showOnOneLine(firstWords(counted)) };
}
