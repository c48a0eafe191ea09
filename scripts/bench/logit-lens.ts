import { openSession } from "../../src/api";
import type { DeviceChoice } from "../../src/engine/devices";
import { range } from "../../src/stats/summary";
import { latency, measureMilliseconds, type Result } from "./measure";
import { madeUpTexts, saveTraces } from "./texts";

const [TOKENS, ROUNDS] = [20, 6];

/** The first tokens of a new trace each time. The first round loads the model, and is not counted. */
export async function logitLens(device: DeviceChoice): Promise<Result[]> {
  const file = saveTraces("logit-lens", await madeUpTexts(ROUNDS, 400, "Lens"));
  const session = openSession({ device, onMessage: () => undefined });
  const times: number[] = [];
  try {
    for (const id of range(ROUNDS).map(String))
      times.push(await measureMilliseconds(() => session.logitLens({ file, id, tokens: range(TOKENS) })));
  } finally {
    session.close();
  }
  return [latency(`A logit lens of ${TOKENS} tokens`, times.slice(1), 1000)];
}
