import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { Tokenizer as Native } from "tokenizers";
import { describe, expect, test } from "vitest";
import { BUNDLED_MODEL } from "../../src/lenses/bundled";
import { encodeInParts } from "../../src/models/encode-in-parts";
import { Tokenizer } from "../../src/models/tokenizer";
import { openRepository } from "../../src/store/repository";
import { DEMO, fixture } from "../support/files";
import { AGREES, TINY_MODEL } from "../support/lens";

const SMALL = { part: 256, overlap: 96, longestPart: 2 ** 14 };
const PROSE = readFileSync(DEMO, "utf8");

const run = fc
  .tuple(fc.constantFrom("a", "ab", "7", " ", "\n", " \n", "=", "東京", "🙂", "\u0301", "the "), fc.nat(400))
  .map(([unit, count]) => unit.repeat(count));
const passage = fc.tuple(fc.nat(5000), fc.nat(600)).map(([at, length]) => PROSE.slice(at, at + length).toWellFormed());
const text = fc.array(fc.oneof(run, passage), { maxLength: 6 }).map((parts) => parts.join(""));

async function collect(whole, encode, sizes) {
  const all = [];
  for await (const tokens of encodeInParts(whole, encode, sizes)) all.push(...tokens);
  return all;
}

function createEncoder(native, lengths = []) {
  return async (part) => {
    lengths.push(part.length);
    const encoding = await native.encode(part, null, { addSpecialTokens: false });
    return { ids: encoding.getIds(), offsets: encoding.getOffsets() };
  };
}

describe.each([
  ["byte-level", () => TINY_MODEL],
  ["SentencePiece", () => fixture("models", "llama-3")],
  ["SmolLM2", () => BUNDLED_MODEL],
])("%s", (_, model) => {
  const locate = async () => (await openRepository(model(), AGREES).fetch(["tokenizer.json"]))[0];

  test("small parts give the tokens and spans of the whole", async () => {
    const { native } = await Tokenizer.load(await locate());
    const encode = createEncoder(native);
    await fc.assert(
      fc.asyncProperty(text, async (whole) => {
        expect(await collect(whole, encode, SMALL)).toEqual(await collect(whole, encode, { part: Infinity }));
      }),
    );
  });

  test("a long turn has the ids that the library gives it in one call", async () => {
    const whole = PROSE.replace(/[^a-z ]/g, "").repeat(16);
    const file = await locate();
    const { tokens } = await (await Tokenizer.load(file)).encode([{ text: whole, origin: "trace" }]);
    expect(whole.length).toBeGreaterThan(2 ** 16);
    expect(tokens.map(({ id }) => id).join()).toBe((await createEncoder(Native.fromFile(file))(whole)).ids.join());
  });
});

const tiny = () => Native.fromFile(path.join(TINY_MODEL, "tokenizer.json"));

test("the library is never given more than a part of ordinary text", async () => {
  const lengths = [];
  await collect(PROSE, createEncoder(tiny(), lengths), SMALL);
  expect(Math.max(...lengths)).toBe(SMALL.part);
});

test("a run with no place to join two parts is refused before it takes all memory", async () => {
  await expect(collect(" ".repeat(2 * SMALL.longestPart), createEncoder(tiny()), SMALL)).rejects.toThrow("in a row");
});
