/** The tokens of a dump's trace are the ids that it holds, and are never encoded again. */
import type { Lens } from "../lenses/lens";
import type { Encoding } from "../models/encoding";
import type { DumpedTrace } from "../sources/dump";
import { TraceError } from "../store/errors";
import { span } from "../store/units";
import { joinSeenText } from "../traces/dumps/dump";
import { SCORED_ROLES, type Turn } from "../traces/trace";
import { asWritten } from "./render";
import { listTurnRanges, placeTokens, type Token } from "./turn-ranges";
import type { TokenizedTrace } from "./tokens";

export async function tokenizeDumped(turns: readonly Turn[], trace: DumpedTrace, lens: Lens): Promise<TokenizedTrace> {
  const text = joinSeenText(turns);
  const input = { text, leadingSpecials: 0, replaced: [], departures: [] };
  if (trace.place.dump.pooling) return { ...input, isPooled: true, tokens: [{ id: 0, span: span(0, text.length) }] };

  const ids = trace.file.readIntegers("token_ids", trace.place.firstRow, trace.place.rows);
  const stranger = ids.find((id) => id < 0 || id >= lens.model.vocabulary);
  if (stranger !== undefined)
    throw new TraceError(`The dump has the id ${stranger}, which is not in the vocabulary of ${lens.model.name}.`);
  const { encoding, isTemplates } = trace.file.header ? readExported(text, ids, trace) : await decode(text, ids, lens);
  const ranges = listTurnRanges(asWritten(turns, { before: "", after: "" }).pieces);
  const tokens = placeTokens(encoding, ranges, turns);
  return {
    ...input,
    tokens: tokens.map((token, at) => (isTemplates(token, at) ? { ...token, place: undefined } : token)),
  };
}

interface Spelling {
  readonly encoding: Encoding;
  /** Whether a token that lies inside a turn is the template's all the same. */
  readonly isTemplates: (token: Token, position: number) => boolean;
}

function readExported(text: string, ids: readonly number[], { file, place }: DumpedTrace): Spelling {
  const offsets = file.readIntegers("spans", place.firstRow, place.rows, [file.rows, 2]);
  const scored = file.readIntegers("scored", place.firstRow, place.rows);
  const tokens = ids.map((id, position) => {
    const seen = span(offsets[2 * position], offsets[2 * position + 1]);
    return { id, span: seen, sourceSpan: seen };
  });
  return {
    encoding: { text, tokens, replaced: [] },
    isTemplates: (token, position) =>
      position > 0 && !scored[position] && !!token.place && SCORED_ROLES.includes(token.place.role),
  };
}

async function decode(text: string, ids: readonly number[], lens: Lens): Promise<Spelling> {
  const tokenizer = await lens.tokenizer();
  const encoding = await tokenizer.decode(ids);
  if (encoding?.text !== text) throw new TraceError("The model's tokenizer has changed. Open the dump again.");
  return { encoding, isTemplates: ({ id }) => tokenizer.isSpecial(id) };
}
