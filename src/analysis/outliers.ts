/**
 * Position 0 is an attention sink, whose activations are huge. Sometimes a later token gets that role too, as the
 * second does where a text starts with two line breaks, and it would outweigh all others in a score.
 */
import type { Lens } from "../lenses/lens";
import type { Row } from "../readings/rows";
import { tokenize, type TokenizedTrace } from "../readings/tokens";
import { quantile, range, sorted } from "../stats/summary";
import { computeNorm } from "../stats/vector";
import { TraceError } from "../store/errors";
import { span } from "../store/units";
import type { Turn } from "../traces/trace";

/** Ordinary tokens differ in norm by a few times, and an attention sink by about a hundred. */
export const SINK_TIMES = 20;

/** A lens's usual norms are measured on this. A trace's own would make a token's score depend on later tokens. */
export const ORDINARY_TEXT: readonly Turn[] = [
  { role: "text", text: "Late on Monday a letter came, and we read it twice before we wrote back." },
];

const STAND_IN_TOKENS = 16;

/** A toy model's vocabulary may be unable to spell it. Then tokens from all over the vocabulary stand in. */
export async function tokenizeOrdinaryText(lens: Lens): Promise<TokenizedTrace> {
  try {
    return await tokenize(ORDINARY_TEXT, lens);
  } catch (error) {
    if (!(error instanceof TraceError)) throw error;
    const { vocabulary } = lens.model;
    const ids = range(STAND_IN_TOKENS).map((place) => Math.floor((place * vocabulary) / STAND_IN_TOKENS));
    return { ...(await tokenize([], lens)), tokens: ids.map((id) => ({ id, span: span(0, 0) })) };
  }
}

/** The median norm at each hook. @param rows Those of {@link ORDINARY_TEXT}. */
export function measureUsualNorms(rows: readonly Row[]): number[] {
  return rows[0].atHooks.map((_, hook) => quantile(sorted(rows.map(({ atHooks }) => computeNorm(atHooks[hook]))), 0.5));
}
