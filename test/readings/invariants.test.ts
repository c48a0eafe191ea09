/** Invariants 2 to 5 of docs/architecture.md, as properties. */
import { rmSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { LocalSource } from "../../src/sources/local";
import { isScored } from "../../src/probes/probe";
import { Reader } from "../../src/readings/reader";
import { tokenize } from "../../src/readings/tokens";
import { layOut } from "../../src/traces/editor-map";
import { dense, worstError } from "../support/expected";
import { copyWith, fixture, readJsonFile } from "../support/files";
import { open, TINY, TINY_HOOK, TINY_MODEL } from "../support/lens";

const SPELT_SPECIALS = ["<|im_start|>", "<|im_end|>", "<|endoftext|>", "<s>", "<unk>"];
const AWKWARD = [
  "\r\n",
  "\r",
  "\n",
  " ",
  "\u0004",
  "\u{40000}",
  "\uD83D",
  "\uFEFF",
  "e\u0301",
  "👨‍👩‍👧",
  "東京",
  "<think>",
  "TRACESCOPETURN0END",
  "{{ x }}",
];

const text = fc
  .array(
    fc.oneof(
      fc.constantFrom(...SPELT_SPECIALS, ...AWKWARD, " the", " training"),
      fc.string({ unit: "binary", maxLength: 3 }),
      fc.string(),
    ),
    { maxLength: 8 },
  )
  .map((parts) => parts.join(""));
const bare = text.map((content) => [{ role: "text", text: content }]);
const chat = fc.array(fc.record({ role: fc.constantFrom("system", "user", "assistant", "reasoning", "tool"), text }), {
  minLength: 1,
  maxLength: 4,
});
const trace = fc.oneof(bare, chat).filter((turns) => turns.some((turn) => turn.text));

function withoutTemplate() {
  const folder = copyWith(fixture("models", "llama-3"));
  rmSync(path.join(folder, "chat_template.jinja"));
  return folder;
}

/** Whether the spans leave no gap from 0 to `length`. They may overlap. */
function cover(spans, length) {
  let reached = 0;
  for (const { start, end } of spans) {
    if (start > reached || end <= start || end < reached) return false;
    reached = end;
  }
  return reached === length;
}

describe.each([
  ["byte-level, with a template", () => TINY_MODEL],
  ["SentencePiece, with a template and a BOS", () => fixture("models", "llama-3")],
  ["SentencePiece, with no template", withoutTemplate],
  ["SmolLM2", () => "HuggingFaceTB/SmolLM2-135M-Instruct"],
])("%s", (_, model) => {
  let lens;
  let specialIds;
  const holds = (property) =>
    fc.assert(fc.asyncProperty(trace, async (turns) => property(turns, await tokenize(turns, lens))));

  beforeAll(async () => {
    ({ lens } = await open({ model: model(), hook: TINY_HOOK }));
    specialIds = new Set(
      readJsonFile(lens.model.tokenizerFile)
        .added_tokens.filter(({ special }) => special)
        .map(({ id }) => id),
    );
  });

  test("3: every character reaches the model in order, as itself or as a reported U+FFFD", () =>
    holds((turns, { text: seen, replaced }) => {
      let from = 0;
      for (const turn of turns) {
        const fed = Array.from(turn.text, (character) => (replaced.includes(character) ? "\uFFFD" : character)).join(
          "",
        );
        expect(seen.slice(from)).toContain(fed);
        from = seen.indexOf(fed, from) + fed.length;
      }
      expect(seen.isWellFormed()).toBe(true);
    }));

  test("4: no turn's text becomes a special token, and neither the template nor position 0 is scored", () =>
    holds((_turns, { tokens }) => {
      expect(tokens.filter(({ id, place }) => place && specialIds.has(id))).toEqual([]);
      expect(tokens.filter((token, position) => isScored(token, position) && (position === 0 || !token.place))).toEqual(
        [],
      );
    }));

  test("4: a tokenizer that has a BOS gives it once, and first", () =>
    holds((_turns, { tokens, text: seen }) => {
      const bosAt = tokens.flatMap(({ span, place }, position) =>
        !place && seen.slice(span.start, span.end) === "<s>" ? [position] : [],
      );
      expect(bosAt).toEqual(lens.model.bosToken === "<s>" ? [0] : []);
    }));

  test("5: the spans cover what the model saw, and split no surrogate pair", () =>
    holds((_turns, { tokens, text: seen }) => {
      expect(
        cover(
          tokens.map(({ span }) => span),
          seen.length,
        ),
      ).toBe(true);
      expect(tokens.filter(({ span }) => !seen.slice(span.start, span.end).isWellFormed())).toEqual([]);
    }));

  test("5: a token's place gives its text in the turn and in the editor, and all of a turn but edge space has a token", () =>
    holds((turns, { tokens }) => {
      const page = layOut(["title"], turns);
      const lines = page.text.split("\n");
      const visible = (part) => part.replace(/[\r\n]/g, "");
      const uncovered = turns.map((turn) => turn.text.split(""));
      for (const { place } of tokens.filter((token) => token.place)) {
        const { start, end } = page.map.getRange(place.turn, place.span);
        const shown = lines
          .slice(start.line, end.line + 1)
          .map((line, index) =>
            line.slice(index === 0 ? start.character : 0, start.line + index === end.line ? end.character : undefined),
          );
        expect(shown.join("")).toBe(visible(turns[place.turn].text.slice(place.span.start, place.span.end)));
        uncovered[place.turn].fill("", place.span.start, place.span.end);
      }
      // A token that runs from one turn over a separator into the next belongs to the first.
      expect(uncovered.flat().join("").trim()).toBe("");
    }));
});

test.each(["llama", "qwen3_5-text"])(
  "2: in %s, a token's numbers depend on neither chunk size, cache, other work nor what comes after it",
  async (name) => {
    const { lens } = await open({ ...TINY, model: fixture("models", name) });
    const [plainSource, busySource] = [
      await LocalSource.open(lens, { device: "cpu" }),
      await LocalSource.open(lens, { device: "cpu" }),
    ];
    const busy = new Reader(busySource);
    const buildInput = (ids) => ({ tokens: ids.map((id) => ({ id })), leadingSpecials: 0 });
    const ids = fc.array(fc.integer({ min: 0, max: 399 }), { minLength: 1, maxLength: 160, size: "max" });
    const way = fc.record({
      priority: fc.constantFrom("screen", "batch"),
      chunkTokens: fc.integer({ min: 1, max: 100 }),
    });

    const property = fc.asyncProperty(ids, ids, ids, way, way, async (start, rest, other, firstWay, secondWay) => {
      const alone = await new Reader(plainSource).read(buildInput(start), { priority: "batch", chunkTokens: 96 });
      const [longer] = await Promise.all([
        busy.read(buildInput([...start, ...rest]), firstWay),
        busy.read(buildInput(other), secondWay),
      ]);
      const branch = [...start, ...other];
      const fromCache = await busy.read(buildInput(branch), secondWay);
      const branchAlone = await new Reader(plainSource).read(buildInput(branch), {
        priority: "screen",
        chunkTokens: 96,
      });
      for (const getNumbers of [(row) => row.activations, (row) => dense(row.featureIndices, row.featureValues, 64)]) {
        expect(worstError(longer.slice(0, start.length).map(getNumbers), alone.map(getNumbers))).toBeLessThan(1e-5);
        expect(worstError(fromCache.map(getNumbers), branchAlone.map(getNumbers))).toBeLessThan(1e-5);
      }
    });
    await fc
      .assert(property, { numRuns: 30 })
      .finally(() => [plainSource, busySource].forEach((source) => source.dispose()));
  },
);
