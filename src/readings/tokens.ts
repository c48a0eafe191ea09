import type { Lens } from "../lenses/lens";
import type { Frame, Tokenizer } from "../models/tokenizer";
import { TraceError } from "../store/errors";
import { MARKER } from "../traces/shapes/rendered";
import { joinTurnText, type Turn } from "../traces/trace";
import { asWritten, render } from "./render";
import { type Fed, feedAfterPrompt, feedSampled } from "./sampled";
import { listTurnRanges, placeTokens } from "./turn-ranges";
import { checkCharacters, checkTokens } from "./token-limit";

export type { Token } from "./turn-ranges";

/** A trace as it is fed to a model. */
export interface TokenizedTrace extends Fed {
  /** 1 where the first token is a BOS, which each later window repeats; else 0. */
  readonly leadingSpecials: number;
  /** What the trace came with that belongs to another tokenizer, and so was not fed. */
  readonly foreign?: "token ids" | "turn markers";
  /** Set where one row stands for all the scored tokens, as in a pooled dump. */
  readonly isPooled?: true;
}

/** @param opensReply Ends it with the template's generation prompt. */
export async function tokenize(turns: readonly Turn[], lens: Lens, opensReply = false): Promise<TokenizedTrace> {
  if (!joinTurnText(turns)) return { text: "", tokens: [], leadingSpecials: 0, replaced: [], departures: [] };
  checkCharacters(turns);
  const tokenizer = await lens.tokenizer();
  const frame = await buildFrame(tokenizer, lens);
  const hasEmbedding = (id: number) => id < lens.model.vocabulary;

  const markers = turns.flatMap(({ before = "", after = "" }) => (before + after).match(MARKER) ?? []);
  const isRendered = markers.length > 0 && turns.every(({ before }) => before !== undefined);
  const isOwn = isRendered && markers.every((marker) => tokenizer.hasAddedToken(marker));
  const feed = async (count: number): Promise<Fed> => {
    const [some, next] = [turns.slice(0, count), turns.at(count)];
    const { pieces, departures } = isOwn
      ? asWritten(next ? [...some, { ...next, text: "", after: "" }] : some, await tokenizer.frame())
      : render(some, lens.chatTemplate, frame, opensReply || next !== undefined);
    const encoding = await tokenizer.encode(pieces, (tokens) => checkTokens(tokens, lens));
    const tokens = placeTokens(encoding, listTurnRanges(pieces), turns);
    return { text: encoding.text, tokens, replaced: encoding.replaced, departures };
  };

  const { tokenIds, promptTokenIds } = turns[0];
  const ids = tokenIds ?? promptTokenIds;
  checkTokens(ids?.length ?? 0, lens);
  const decoded = ids?.every(hasEmbedding) ? await tokenizer.decode(ids) : undefined;
  const sampled = decoded && (await (tokenIds ? feedSampled : feedAfterPrompt)(turns, decoded, { tokenizer, feed }));
  const fed = sampled ?? (await feed(turns.length));

  const stranger = fed.tokens.find(({ id }) => !hasEmbedding(id));
  if (stranger) throw new TraceError(`The tokenizer gave the id ${stranger.id}, for which the model has no embedding.`);
  const startsWithBos =
    frame.before !== "" && fed.text.startsWith(frame.before) && tokenizer.isSpecial(fed.tokens[0].id);
  const foreign = sampled ? undefined : ids ? "token ids" : isRendered && !isOwn ? "turn markers" : undefined;
  return { ...fed, leadingSpecials: Number(startsWithBos), foreign };
}

async function buildFrame(tokenizer: Tokenizer, { sae, model }: Lens): Promise<Frame> {
  const frame = await tokenizer.frame();
  if (frame.before || !sae?.trainedWithBos) return frame;
  const bos = model.bosToken ?? tokenizer.spellingOfSpecial(model.bosId);
  if (!bos) throw new TraceError("The SAE was trained with a BOS token, but the model's configs name none.");
  return { ...frame, before: bos };
}
