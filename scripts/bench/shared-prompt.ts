import { writeFileSync } from "node:fs";
import path from "node:path";
import type { DeviceChoice } from "../../src/engine/devices";
import { range } from "../../src/stats/summary";
import { atLeast, type Result } from "./measure";
import { takeTurns, timeCommand } from "./reading";
import { madeUpTexts, scratch } from "./texts";

/** Twenty chats with a system prompt of some 900 tokens, from launch to exit. In one set, each prompt starts with another number. */
export async function sharedPrompt(device: DeviceChoice): Promise<Result[]> {
  const [[prompt], replies] = [await madeUpTexts(1, 3600, "Rules"), await madeUpTexts(40, 160, "Message")];
  const time = async (number: (index: number) => number) => {
    const file = path.join(scratch, "chats.json");
    const chats = range(20).map((index) => ({
      messages: [
        { role: "system", content: `${number(index)} ${prompt}` },
        { role: "user", content: replies[index] },
        { role: "assistant", content: replies[20 + index] },
      ],
    }));
    writeFileSync(file, JSON.stringify(chats));
    return (await timeCommand("score", file, "--device", device)).exit;
  };
  const { shared, apart } = await takeTurns(3, async () => ({
    shared: await time(() => 10),
    apart: await time((index) => 10 + index),
  }));
  const measured = `${shared.toFixed(2)} s against ${apart.toFixed(2)} s:`;
  return [atLeast("20 chats that share a system prompt", measured, apart / shared, 3)];
}
