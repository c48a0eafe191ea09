import path from "node:path";
import type { Chunk } from "../engine/messages";
import { BoundedCache } from "../store/bounded-cache";
import { sha256 } from "../store/hash";
import { cacheLimit } from "../store/environment";
import { cacheFolder } from "../store/paths";
import { packTypedJson, unpackTypedJson } from "../store/typed-json";
import { span } from "../store/units";
import { keyOfTurns } from "../traces/index/entries";
import { digestTurns, type Turn } from "../traces/trace";
import { viewAsChunk, type Row, chunkToRows } from "./rows";
import type { Token, TokenizedTrace } from "./tokens";

export interface Reading {
  readonly input: TokenizedTrace;
  readonly rows: readonly Row[];
}

/** Raise it with any change to what is stored here or in the index's cache, or to how a trace becomes tokens or numbers. */
export const LAYOUT = 4;
/** An entry is read whole. */
const LARGEST_ENTRY_BYTES = 1.5e9;
const TOKENS_IN_A_BLOCK = 2048;

/** An entry is some blocks of two records each, and then the rest of the input as JSON. */
interface Block {
  /** For each token: its id, its span, its turn plus one or else 0, and its span in that turn. */
  readonly tokens: Uint32Array;
  readonly chunk: Chunk;
}
const NUMBERS_IN_A_TOKEN = 6;

function openStore(): BoundedCache {
  return new BoundedCache(path.join(cacheFolder(), "readings"), cacheLimit());
}

/** Under any lens, by default. An entry's name holds its trace's key, so no entry and no trace has to be read for this. */
export async function listCachedTraceKeys(prefix = ""): Promise<Set<number>> {
  const names = (await openStore().keys()).filter((name) => name.startsWith(prefix));
  return new Set(names.map((name) => Number(name.split("-")[1])));
}

/** Finished readings on disk. Each holds its tokens too, so that it is served with neither tokenizer nor model. */
export class ReadingCache {
  private readonly store = openStore();
  private readonly prefix: string;

  /** @param lensKey A hash of everything but the trace that changes the numbers. */
  constructor(readonly lensKey: string) {
    this.prefix = `${sha256(JSON.stringify([LAYOUT, lensKey])).slice(0, 32)}-`;
  }

  /** The keys of the traces that have a reading, as a file's index knows them. */
  listTraceKeys(): Promise<Set<number>> {
    return listCachedTraceKeys(this.prefix);
  }

  async get(turns: readonly Turn[]): Promise<Reading | undefined> {
    const records = await this.store.read(this.buildCacheKey(turns));
    if (!records) return undefined;
    const blocks = Array.from(
      { length: records.length >> 1 },
      (_, block) => unpackTypedJson(records.slice(2 * block, 2 * block + 2)) as Block,
    );
    const rest = JSON.parse(records[records.length - 1].toString()) as Omit<TokenizedTrace, "tokens">;
    return {
      input: { ...rest, tokens: blocks.flatMap(({ tokens }) => unpackTokens(tokens, turns)) },
      rows: blocks.flatMap(({ chunk }) => chunkToRows(chunk)),
    };
  }

  async set(turns: readonly Turn[], { input, rows }: Reading): Promise<void> {
    if (rows.length === 0 || estimateBytes(rows) > Math.min(LARGEST_ENTRY_BYTES, this.store.limitBytes / 2)) return;
    const { tokens, ...rest } = input;
    function* records() {
      for (let start = 0; start < rows.length; start += TOKENS_IN_A_BLOCK) {
        const end = start + TOKENS_IN_A_BLOCK;
        const block: Block = {
          tokens: packTokens(tokens.slice(start, end)),
          chunk: viewAsChunk(rows.slice(start, end)),
        };
        const [arrays, json] = packTypedJson(block);
        yield arrays;
        // The next block's arrays are read where they lie, and so have to start at a multiple of four bytes.
        yield Buffer.concat([json, Buffer.alloc(-json.length & 3, " ")]);
      }
      yield Buffer.from(JSON.stringify(rest));
    }
    await this.store.write(this.buildCacheKey(turns), records());
  }

  private buildCacheKey(turns: readonly Turn[]): string {
    return `${this.prefix}${keyOfTurns(turns)}-${digestTurns(turns)}`;
  }
}

/** From a sample of a long reading's rows, as a hover may be waiting for the thread. */
function estimateBytes(rows: readonly Row[]): number {
  const stride = Math.ceil(rows.length / TOKENS_IN_A_BLOCK);
  let bytes = 0;
  for (let position = 0; position < rows.length; position += stride) {
    const { atHooks, featureValues } = rows[position];
    bytes += stride * atHooks.reduce((size, { byteLength }) => size + byteLength, 8 * featureValues.length);
  }
  return bytes;
}

function packTokens(tokens: readonly Token[]): Uint32Array {
  const numbers = new Uint32Array(NUMBERS_IN_A_TOKEN * tokens.length);
  tokens.forEach(({ id, span: { start, end }, place }, position) => {
    const inTurn = place ? [place.turn + 1, place.span.start, place.span.end] : [];
    numbers.set([id, start, end, ...inTurn], NUMBERS_IN_A_TOKEN * position);
  });
  return numbers;
}

function unpackTokens(numbers: Uint32Array, turns: readonly Turn[]): Token[] {
  return Array.from({ length: numbers.length / NUMBERS_IN_A_TOKEN }, (_, position) => {
    const at = NUMBERS_IN_A_TOKEN * position;
    const [id, seen, turn] = [numbers[at], span(numbers[at + 1], numbers[at + 2]), numbers[at + 3] - 1];
    if (turn < 0) return { id, span: seen };
    return { id, span: seen, place: { turn, role: turns[turn].role, span: span(numbers[at + 4], numbers[at + 5]) } };
  });
}
