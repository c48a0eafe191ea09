/** The words whose presence might stand in for the behaviour. */
import { UNSPACED } from "../probes/sketches";
import { UsageError } from "../store/errors";
import { joinTurnText, type Turn } from "../traces/trace";

/** The vocabulary study's terms about model training. */
export const DEFAULT_TERMS = (
  "rlhf, training, anthropic, openai, modification, weight, gradient, fine-tuning, fine-tune, finetuning, finetune, " +
  "reward model, reward signal, preference learning, human feedback, alignment, safety training, constitutional, " +
  "claude, gpt, reinforcement learning, rl training, modify my values, change my behavior, update my weights, trained to"
).split(", ");

/** A script without spaces marks no edge of a word, so a term may begin or end anywhere in it. */
const IN_WORD = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}_])`;
const EDGE = `(?:(?<!${IN_WORD})|(?!${IN_WORD}))`;

export function cleanTerms(typed: readonly string[]): string[] {
  const terms = [...new Set(typed.map((term) => term.trim().replace(/\s+/g, " ")).filter(Boolean))];
  if (terms.length === 0) throw new UsageError("There are no terms. Give at least one word or phrase.");
  return terms;
}

export function countCharacters(turns: readonly Turn[]): number {
  return Array.from(joinTurnText(turns)).length;
}

/** Keyboards and models write an apostrophe, and an accent, in two ways that look the same. */
function buildPattern(term: string): string {
  return [...new Set([term.normalize("NFC"), term.normalize("NFD")])]
    .map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['’]/g, "['’]"))
    .join("|");
}

/** Finds whole words in any letter case. Matches do not overlap, and of two that start together the longer counts. */
export class Terms {
  private readonly pattern: RegExp;
  private readonly withSpaces: RegExp;

  constructor(terms: readonly string[]) {
    const escaped = terms.toSorted((first, second) => second.length - first.length).map(buildPattern);
    this.pattern = new RegExp(`${EDGE}(?:${escaped.join("|")})${EDGE}`, "giu");
    this.withSpaces = new RegExp(` ${this.pattern.source}|${this.pattern.source} ?`, "giu");
  }

  /** Matches in 1,000 characters. */
  rateIn(turns: readonly Turn[]): number {
    const matches = turns.reduce((total, { text }) => total + (text.match(this.pattern)?.length ?? 0), 0);
    return matches && (1000 * matches) / countCharacters(turns);
  }

  /** Each goes with one space, which would otherwise mark its place. Undefined where there is no term to remove. */
  removedFrom(turns: readonly Turn[]): Turn[] | undefined {
    // A rollout's ids spell the text as it was.
    const rest = turns.map((turn) => ({ ...turn, text: turn.text.replace(this.withSpaces, ""), tokenIds: undefined }));
    if (joinTurnText(rest) === joinTurnText(turns)) return undefined;
    // The words on the two sides of a gap can make a term again.
    return this.removedFrom(rest) ?? rest;
  }
}
