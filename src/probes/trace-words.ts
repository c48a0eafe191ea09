/** The parts of a trace through which it can leak another, and which of them are mere boilerplate. */
import { hashSequence } from "../stats/hash";
import { groupBy } from "../stats/summary";
import { SCORED_ROLES, type Turn } from "../traces/trace";
import { hashWords } from "./sketches";

/** Hashed words. A part that the trace lacks is empty. */
export interface TraceWords {
  /** Without the system prompt: one question under two of them is still one question. */
  readonly whole: readonly number[];
  /** What the user said before the first reply. */
  readonly prompt: readonly number[];
  readonly reply: readonly number[];
}

/** Shorter replies are equal by chance. */
export const FEWEST_TELLING_WORDS = 8;
const FEWEST_INSTRUCTION_WORDS = 20;

export function splitWords(turns: readonly Turn[]): TraceWords {
  const hashed = turns.map((turn) => ({ role: turn.role, words: turn.text.trim() ? hashWords([turn]) : [] }));
  const firstReply = turns.findIndex(({ role }) => SCORED_ROLES.includes(role));
  const opening = firstReply < 0 ? hashed : hashed.slice(0, firstReply);
  const join = (some: typeof hashed) => ([] as number[]).concat(...some.map(({ words }) => words));
  return {
    whole: join(hashed.filter(({ role }) => role !== "system")),
    prompt: join(opening.filter(({ role }) => role === "user")),
    reply: join(hashed.filter(({ role }) => SCORED_ROLES.includes(role))),
  };
}

/** Text that so few traces hold is their own. What more of them hold is a template, unless they are copies throughout. */
export function mostOwners(traces: number): number {
  return Math.min(10, Math.max(4, traces / 2));
}

/** Text that more traces hold than this is boilerplate, whatever else they hold. */
export function mostCopies(traces: number): number {
  return Math.max(mostOwners(traces), traces / 4);
}

/** What more traces than this say, under whatever prompts, is a stock phrase. Joining them would chain all those prompts. */
export function mostRepeats(traces: number): number {
  return Math.min(30, mostCopies(traces));
}

/** The hashes of a trace's parts. Two traces that share one are related, unless it is boilerplate. */
export function hashParts({ whole, prompt, reply }: TraceWords): { whole: number; prompt?: number; reply?: number } {
  return {
    whole: hashSequence(whole),
    prompt: prompt.length > 0 ? hashSequence(prompt) : undefined,
    reply: reply.length >= FEWEST_TELLING_WORDS ? hashSequence(reply) : undefined,
  };
}

/** Each trace's {@link hashParts}, without stock replies, and without prompts that are the set's instruction. */
export function hashTellingParts(traces: readonly TraceWords[]): number[][] {
  const hashes = traces.map(hashParts);
  const [prompts, replies] = [groupBy(hashes, ({ prompt }) => prompt), groupBy(hashes, ({ reply }) => reply)];
  return hashes.map(({ whole, prompt, reply }, at) => {
    // A few questions with many answers to each are still questions, so it takes more to make boilerplate of a short prompt.
    const mostAsking = traces[at].prompt.length < FEWEST_INSTRUCTION_WORDS ? traces.length / 2 : 0;
    const isInstruction = (prompts.get(prompt)?.length ?? 0) > Math.max(mostCopies(traces.length), mostAsking);
    const isStock = (replies.get(reply)?.length ?? 0) > mostRepeats(traces.length);
    return [whole, isInstruction ? undefined : prompt, isStock ? undefined : reply].filter(
      (hash) => hash !== undefined,
    );
  });
}
