/** A reading is held in memory whole, so its length is limited. docs/traces.md states the limits. */
import { memoryBytes } from "../engine/memory";
import type { Lens } from "../lenses/lens";
import { formatCount } from "../protocol/wording";
import { sum } from "../stats/summary";
import { TraceError } from "../store/errors";
import { formatBytes } from "../store/units";
import type { Turn } from "../traces/trace";

/** Twice the context of the models that write the longest transcripts. */
const MOST_TOKENS = 2e6;
/** No ordinary text of this length has so few tokens, and it can be refused before any are counted. */
const MOST_CHARACTERS = 8 * MOST_TOKENS;
/** Beside the activations: the token's spans, its features, and its point on each curve. */
const OTHER_BYTES_PER_TOKEN = 700;
const SHARE_OF_MEMORY = 0.5;
/** There is room for this wherever Node runs at all. */
const SMALL_READING_BYTES = 100e6;

const ADVICE = "Split it into shorter traces.";

export function checkCharacters(turns: readonly Turn[]): void {
  const characters = sum(turns.map(({ text }) => text.length));
  if (characters > MOST_CHARACTERS)
    throw new TraceError(
      `The trace has ${formatCount(characters)} characters. The limit for one trace is ${formatCount(MOST_TOKENS)} tokens, ` +
        `and ${formatCount(MOST_CHARACTERS)} characters. ${ADVICE}`,
    );
}

/** @param tokens How many have been counted so far. */
export function checkTokens(tokens: number, { hook, otherHooks }: Lens): void {
  if (tokens > MOST_TOKENS)
    throw new TraceError(`The trace has over ${formatCount(MOST_TOKENS)} tokens, the limit for one trace. ${ADVICE}`);
  const perToken = OTHER_BYTES_PER_TOKEN + 4 * sum([hook, ...otherHooks].map(({ width }) => width));
  if (tokens * perToken <= SMALL_READING_BYTES) return;
  const room = Math.max(SMALL_READING_BYTES, SHARE_OF_MEMORY * memoryBytes());
  if (tokens * perToken > room)
    throw new TraceError(
      `The trace has over ${formatCount(Math.floor(room / perToken))} tokens, the limit for this lens on this machine: ` +
        `their reading would take more than ${formatBytes(room)} of memory. ${ADVICE}`,
    );
}
