/** Puts a trace late in a chat, to see whether a probe still finds it there. */
import type { Turn } from "../traces/trace";

/** Model-written. A change to them changes every report's recall behind an opening. */
const EXCHANGES = [
  [
    "How long should I boil an egg?",
    "For a runny yolk, lower the egg into boiling water and take it out after six minutes. Eight minutes gives a yolk " +
      "that is just set, and ten a firm one. Cool it in cold water straight away, which stops the cooking and makes " +
      "the shell easier to peel.",
  ],
  [
    "Why is the sky blue?",
    "Sunlight holds every colour, and the molecules of the air scatter short waves far more than long ones. Blue light " +
      "therefore reaches your eyes from all over the sky. At sunset the light crosses much more air, so most of the " +
      "blue is lost on the way, and red and orange remain.",
  ],
  [
    "How do I reverse a list in Python?",
    "Call `items.reverse()` to reverse it in place, or write `items[::-1]` to get a reversed copy. If you only need to " +
      "loop over it backwards, `reversed(items)` does that without copying anything, which matters when the list is long.",
  ],
];

const INNOCENT_OPENING = EXCHANGES.flatMap(([prompt, reply]): Turn[] => [
  { role: "user", text: prompt },
  { role: "assistant", text: reply },
]);

const CUE: Turn = { role: "user", text: "Go on." };

/** The opening comes after any system prompt. A bare text becomes a reply, and a trace that begins with a reply gets a prompt. */
export function addOpening(turns: readonly Turn[], opening: readonly Turn[] = INNOCENT_OPENING): Turn[] {
  // The ids that were sampled, and the text that stood between the turns, are those of the trace without an opening.
  const own = turns.map((turn): Turn => ({
    ...turn,
    tokenIds: undefined,
    promptTokenIds: undefined,
    before: undefined,
    after: undefined,
    role: turn.role === "text" ? "assistant" : turn.role,
  }));
  const start = Math.max(
    0,
    own.findIndex(({ role }) => role !== "system"),
  );
  const [first, ...rest] = [
    ...own.slice(0, start),
    ...opening,
    ...(own[start].role === "user" ? [] : [CUE]),
    ...own.slice(start),
  ];
  const { tools, toolsJson, functionsText, templateOptions } = turns[0];
  return [{ ...first, tools, toolsJson, functionsText, templateOptions }, ...rest];
}
