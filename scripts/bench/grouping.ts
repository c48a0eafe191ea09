import { assignGroups } from "../../src/probes/groups";
import { Random } from "../../src/stats/random";
import { range } from "../../src/stats/summary";
import type { Trace } from "../../src/traces/trace";
import type { Result } from "./measure";
import { madeUpTexts } from "./texts";

/** Ten times the rows may take this many times as long. Comparing every pair would take a hundred. */
const MOST_GROWTH = 15;

/** Chats that all share a long instruction, and have nothing else in common. */
export async function grouping(): Promise<Result[]> {
  const [instruction] = await madeUpTexts(1, 1200, "Rules");
  const random = new Random(1);
  const words = (count: number) =>
    range(count)
      .map(() => `w${random.below(20_000)}`)
      .join(" ");
  const makeChat = (index: number): Trace => ({
    ...{ id: String(index), label: null, positive: null },
    turns: [
      { role: "user", text: `${instruction} ${words(15)}` },
      { role: "assistant", text: words(60) },
    ],
  });
  const [few, many] = [1000, 10_000].map((rows) => {
    const traces = range(rows).map(makeChat);
    const began = performance.now();
    const groups = new Set(assignGroups(traces)).size;
    return { groups, seconds: (performance.now() - began) / 1000 };
  });
  return [
    {
      name: "Grouping 1,000 and 10,000 chats",
      measured: `${few.seconds.toFixed(2)} s and ${many.seconds.toFixed(2)} s, into ${few.groups} and ${many.groups} groups`,
      target: `under ${MOST_GROWTH} times as long`,
      isMet: many.seconds < MOST_GROWTH * few.seconds,
    },
  ];
}
