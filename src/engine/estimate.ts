import { formatDuration } from "../store/progress";
import { formatBytes } from "../store/units";
import { EngineProcess } from "./engine-process";
import { memoryBytes } from "./memory";
import type { Backend, Plan } from "./messages";
import { convertedBytes, shortened } from "./plan";

const TIMED_TOKENS = 128;

/**
 * Says how long a streamed reading will take, from the times of the first block. A pass costs the reading of
 * the weights however short it is, and then something for each token, so one token and many are timed.
 */
export async function estimateStreaming(plan: Plan, backend: Backend, signal: AbortSignal): Promise<string> {
  const firstBlock = shortened(plan, 1);
  const readouts = firstBlock.readouts.map((readout) => ({ ...readout, sae: undefined }));
  const engine = await EngineProcess.start({ ...firstBlock, readouts }, backend, signal);
  const timeTokens = async (tokens: number) => {
    const began = performance.now();
    await engine.advance({ priority: "batch", ids: new Int32Array(tokens), from: 0, maxTokens: tokens });
    return ((performance.now() - began) / 1000) * plan.network.blocks.length;
  };
  try {
    const tokens = Math.min(TIMED_TOKENS, plan.network.context);
    const [fromDisk, one, many] = [await timeTokens(1), await timeTokens(1), await timeTokens(tokens)];
    const seconds = fromDisk + (1000 * Math.max(0, many - one)) / tokens;
    return (
      `The lens takes ${formatBytes(convertedBytes(plan))} in fp32, and there is ${formatBytes(memoryBytes())} of memory, ` +
      `so it is read from the disk a block at a time: about ${formatDuration(seconds)} for 1,000 tokens.` +
      (plan.network.head ? ` Each token that it writes takes about ${formatDuration(fromDisk)}.` : "")
    );
  } finally {
    engine.stop();
  }
}
