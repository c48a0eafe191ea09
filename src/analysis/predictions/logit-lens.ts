/** The logit lens: the final norm and the head, applied to the residual stream after each block. */
import type { Row } from "../../readings/rows";
import type { TokenizedTrace } from "../../readings/tokens";
import { range } from "../../stats/summary";
import type { LocalPredictor } from "./local-predictor";
import type { LikelyToken } from "./predictions";

interface PlainToken {
  readonly id: number;
  readonly text: string;
}

export interface LogitLensToken extends PlainToken {
  readonly position: number;
  /** The token that follows in the trace. The last has none. */
  readonly next: PlainToken | null;
  /** After each block: the likeliest next tokens, and the surprisal of the one that follows. */
  readonly layers: readonly { readonly predicted: readonly LikelyToken[]; readonly surprisal: number | null }[];
}

interface LogitLensOptions {
  /** The positions of the first token, and of the one after the last. */
  readonly from: number;
  readonly to: number;
  readonly count: number;
  readonly signal?: AbortSignal;
}

export function computeLogitLens(
  predictor: LocalPredictor,
  input: TokenizedTrace,
  { from, to, count, signal }: LogitLensOptions,
): Promise<LogitLensToken[]> {
  const { ids, ...rest } = predictor.toSequence(input);
  const upTo = (end: number) => ({ ...rest, ids: ids.subarray(0, end) });
  const blocks = range(predictor.lens.model.blocks);
  const describe = (position: number) => {
    const { id, span } = input.tokens[position];
    return { id, text: input.text.slice(span.start, span.end) };
  };
  return predictor.inTurn(signal, async () => {
    // What comes before is read first, so that its activations at every block are not sent too.
    if (from > 0) await predictor.readRows(upTo(from), { from: from - 1, blocks: [], signal });
    const rows: Row[] = [];
    while (from + rows.length < to)
      rows.push(...(await predictor.readRows(upTo(to), { from: from + rows.length, blocks, signal })));
    const cells = await predictor.forecast(
      rows.flatMap(({ atHooks }) => atHooks.slice(1)),
      rows.flatMap((_, at) => blocks.map(() => ids.at(from + at + 1) ?? 0)),
      { count, signal },
    );
    return rows.map((_, at) => {
      const position = from + at;
      const next = position + 1 < ids.length ? describe(position + 1) : null;
      const layers = cells
        .slice(at * blocks.length, (at + 1) * blocks.length)
        .map(({ predicted, surprisal }) => ({ predicted, surprisal: next && surprisal }));
      return { position, ...describe(position), next, layers };
    });
  });
}
