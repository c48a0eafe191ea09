import { randomUUID } from "node:crypto";
import type { Tokenizer as NativeTokenizer } from "tokenizers";
import { InputError, getErrorMessage, TraceError } from "../store/errors";
import { readText } from "../store/files";
import { type CodePointOffset, span } from "../store/units";
import { encodeInParts } from "./encode-in-parts";
import { decodeWithSpans, type Encoding } from "./encoding";
import { FedText, type Run } from "./fed-text";
import { importTokenizers } from "./native-tokenizers";

/** A range of the model's input. */
export interface Piece {
  readonly text: string;
  /**
   * In a trace's text, the spelling of a special token is just text. A frame holds only the special tokens
   * around a bare text, which is tokenised without them: some tokenizers treat the start of their input apart.
   */
  readonly origin: "trace" | "template" | "frame";
}

/** The special tokens around a text that no chat template renders. */
export interface Frame {
  readonly before: string;
  readonly after: string;
}

interface AddedToken {
  id: number;
  content: string;
  special: boolean;
}

/** The parts of `tokenizer.json` that are touched here. The native library checks the whole. */
interface Definition {
  added_tokens: AddedToken[];
  model: { type?: string; vocab: Record<string, number>; unk_token?: string | null; dropout?: number | null };
  post_processor: unknown;
}

/** Tokens with their spans in the text that the model sees, as three lists. An unknown token has no id. */
interface Found {
  readonly ids: (number | undefined)[];
  readonly starts: number[];
  readonly ends: number[];
}

/**
 * `tokenizer.json`, run by Hugging Face's own library, with two changes that leave ordinary text as it is.
 * Special tokens are respelled with a random mark, so that no trace can spell one. And a BPE model gets an
 * unknown token, without which the library would drop unknown characters and shift the offsets after them.
 */
export class Tokenizer {
  private readonly declaredIds = new Map<number, number>();
  private readonly added: ReadonlyMap<number, AddedToken>;
  private readonly specials: ReadonlyMap<string, AddedToken>;
  private readonly specialPattern: RegExp;
  private knownFrame?: Promise<Frame>;

  private constructor(
    private readonly native: NativeTokenizer,
    added: readonly AddedToken[],
    private readonly mark: string,
    private readonly unknownId: number | null,
  ) {
    // The library numbers added tokens afresh, so the respelled ones no longer have their declared ids.
    for (const token of added) this.declaredIds.set(native.tokenToId(getSpelling(token, mark)) ?? token.id, token.id);
    this.added = new Map(added.map((token) => [token.id, token]));
    this.specials = new Map(added.filter((token) => token.special).map((token) => [token.content, token]));
    const escaped = [...this.specials.keys()]
      .sort((a, b) => b.length - a.length)
      .map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    this.specialPattern = new RegExp(`(${escaped.join("|") || "(?!)"})`, "u");
  }

  static async load(file: string): Promise<Tokenizer> {
    const [{ Tokenizer: Native }, text] = await Promise.all([importTokenizers(), readText(file)]);
    try {
      const definition = JSON.parse(text) as Definition;
      const { model, added_tokens: added } = definition;
      const mark = randomUUID().replaceAll("-", "");
      if (model.type !== undefined && model.type !== "BPE") throw new Error(`${model.type} models are not supported`);
      model.vocab[mark] = Object.values(model.vocab).reduce((last, id) => Math.max(last, id), 0) + 1;
      const native = Native.fromString(
        JSON.stringify({
          ...definition,
          model: { ...model, unk_token: mark, fuse_unk: false, dropout: null },
          added_tokens: added.map((token) => ({ ...token, content: getSpelling(token, mark) })),
          truncation: null,
          padding: null,
          post_processor: untrimmed(definition.post_processor),
        }),
      );
      return new Tokenizer(native, added, mark, native.tokenToId(mark));
    } catch (error) {
      throw new InputError(`${file} is not a tokenizer that can be used: ${getErrorMessage(error)}.`);
    }
  }

  spellingOfSpecial(id: number | undefined): string | undefined {
    return id !== undefined && this.isSpecial(id) ? this.added.get(id)?.content : undefined;
  }

  isSpecial(id: number): boolean {
    return this.added.get(id)?.special ?? false;
  }

  hasAddedToken(spelling: string): boolean {
    return [...this.added.values()].some(({ content }) => content === spelling);
  }

  /** A model may have more rows than its tokenizer has tokens. */
  hasToken(id: number): boolean {
    return this.added.has(id) || (id !== this.unknownId && !!this.native.idToToken(id));
  }

  /** Undefined where an id is not in the vocabulary. */
  async decode(ids: readonly number[]): Promise<Encoding | undefined> {
    const { native, added } = this;
    if (!ids.every((id) => this.hasToken(id))) return undefined;
    // Some decoders drop the space at the start of their input, so something has to come first.
    const anchor = (await native.encode("a", null, { addSpecialTokens: false })).getIds();
    const { length } = await native.decode(anchor, false);
    return decodeWithSpans(
      ids,
      async (some) => added.get(some[0])?.content ?? (await native.decode([...anchor, ...some], false)).slice(length),
    );
  }

  /** The special tokens that the tokenizer itself puts around a bare text, as a template would spell them. */
  frame(): Promise<Frame> {
    return (this.knownFrame ??= this.findFrame());
  }

  private async findFrame(): Promise<Frame> {
    const encoding = await this.native.encode("a");
    const isSpecial = encoding.getSpecialTokensMask();
    const spellings = encoding.getIds().map((id) => this.spellingOfSpecial(id) ?? "");
    return {
      before: spellings.slice(0, isSpecial.indexOf(0)).join(""),
      after: spellings.slice(isSpecial.lastIndexOf(0) + 1).join(""),
    };
  }

  /**
   * The spans cover the text with no gap. Tokens that share a character each get the whole of it.
   * @param onCount Called with the number of tokens so far, now and then. It may throw, to stop the work.
   */
  async encode(pieces: readonly Piece[], onCount?: (tokens: number) => void): Promise<Encoding> {
    const runs = pieces.flatMap((piece) => this.splitAtSpecials(piece));
    let text = new FedText(runs);
    let found = await this.findTokens(text, onCount);
    const unknown = new Set<string>();
    found.ids.forEach((id, at) => {
      if (id === undefined) unknown.add(String.fromCodePoint(text.seen.codePointAt(found.starts[at]) ?? 0));
    });
    if (unknown.size > 0) {
      text = new FedText(runs, unknown);
      found = await this.findTokens(text, onCount);
    }

    const { ids, starts, ends } = this.addFrame(found, runs, text.seen.length);
    const tokens = ids.map((id, position) => {
      if (id === undefined) throw new TraceError("The vocabulary lacks one of its characters, and U+FFFD as well.");
      // What a normaliser or pre-tokenizer swallowed, such as a combining accent, goes to the token before it.
      const end = Math.max(ends[position], starts.at(position + 1) ?? text.seen.length);
      const seen = span(position === 0 ? 0 : starts[position], end);
      return { id, span: seen, sourceSpan: text.findInSource(seen) };
    });
    return { text: text.seen, tokens, replaced: [...text.replaced] };
  }

  /** A token of the frame is spelt as an empty string, since the library is not given it. */
  private splitAtSpecials({ text, origin }: Piece): Run[] {
    const parts = origin === "trace" ? [text] : text.split(this.specialPattern);
    return parts.flatMap((source, at): Run[] => {
      const special = at % 2 === 1 && this.specials.get(source);
      if (!special) return source ? [{ source }] : [];
      return [{ source, spelling: origin === "frame" ? "" : getSpelling(special, this.mark) }];
    });
  }

  private async findTokens(text: FedText, onCount?: (tokens: number) => void): Promise<Found> {
    const encode = async (part: string) => {
      const encoding = await this.native.encode(part, null, { addSpecialTokens: false });
      return { ids: encoding.getIds(), offsets: encoding.getOffsets() as CodePointOffset[][] };
    };
    const found: Found = { ids: [], starts: [], ends: [] };
    for await (const tokens of encodeInParts(text.fed, encode)) {
      for (const token of tokens) {
        const { start, end } = text.findInSeen(token);
        found.ids.push(token.id === this.unknownId ? undefined : (this.declaredIds.get(token.id) ?? token.id));
        found.starts.push(start);
        found.ends.push(end);
      }
      onCount?.(found.ids.length);
    }
    return found;
  }

  /** Puts the frame's tokens, which lie at the two ends of a text of this length, around those that were found. */
  private addFrame(found: Found, runs: readonly Run[], length: number): Found {
    const isFed = ({ spelling }: Run) => spelling !== "";
    if (!runs.some(isFed)) return found;
    const [before, after] = [runs.slice(0, runs.findIndex(isFed)), runs.slice(runs.findLastIndex(isFed) + 1)];
    const insert = (frame: readonly Run[], position: number, start: number) => {
      for (const { source } of frame) {
        found.ids.splice(position, 0, this.specials.get(source)?.id);
        found.starts.splice(position, 0, start);
        found.ends.splice(position++, 0, (start += source.length));
      }
    };
    insert(before, 0, 0);
    insert(after, found.ids.length, length - after.map(({ source }) => source).join("").length);
    return found;
  }
}

function getSpelling(token: AddedToken, mark: string): string {
  return token.special ? `<${mark}:${token.id}>` : token.content;
}

/** A byte-level post-processor would leave each token's leading space out of its span. */
function untrimmed(processor: unknown): unknown {
  const untrim = (key: string, value: unknown) => (key === "trim_offsets" ? false : value);
  return JSON.parse(JSON.stringify(processor ?? null, untrim));
}
