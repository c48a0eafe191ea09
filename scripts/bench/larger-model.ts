import { PRECISIONS } from "../../src/engine/devices";
import { formatBytes } from "../../src/store/units";
import { atMost, type Result } from "./measure";
import { fastErrors } from "./precision";
import { compareFastWithPeer, NO_PEER, type Setting, takeTurns, timeCommand, timePeer, timeReading } from "./reading";
import { madeUpTexts, saveTraces } from "./texts";

const LENS = "smollm2-1.7b";
const PEER = { model: "HuggingFaceTB/SmolLM2-1.7B-Instruct", block: 16 };
const MOST_BYTES = { exact: 6e9, fast: 2.5e9 };
const MOST_LAUNCH_SECONDS = 5;
/** It reads some twenty times more slowly than the bundled lens. */
const TRACES = 8;

/** SmolLM2-1.7B up to block 16. The first result is that of a trace of some 100 tokens. */
export async function largerModel(all: readonly string[], { device, python, rounds }: Setting): Promise<Result[]> {
  const texts = all.slice(0, TRACES);
  const results = await fastErrors(texts, { lens: LENS, device });
  const file = saveTraces("launch", [...(await madeUpTexts(1, 400, "First")), ...texts.slice(0, 2)]);
  for (const precision of PRECISIONS) {
    const { first, memory } = await timeCommand(
      "score",
      file,
      "--lens",
      LENS,
      "--device",
      device,
      "--precision",
      precision,
    );
    results.push(
      atMost(
        `${precision}: launch to first result`,
        first,
        MOST_LAUNCH_SECONDS,
        (seconds) => `${seconds.toFixed(1)} s`,
      ),
      atMost(`${precision}: peak memory`, memory, MOST_BYTES[precision], formatBytes),
    );
  }
  const { rate: exact } = await timeReading(texts.slice(0, 4), { lens: LENS, device });
  const peer = (dtype: "float32" | "bfloat16") =>
    python ? timePeer({ python, device }, saveTraces("larger", texts), { ...PEER, dtype }).rate : NaN;
  const { fast, bf16, fp32 } = await takeTurns(rounds, async () => ({
    fast: (await timeReading(texts, { lens: LENS, device, precision: "fast" })).rate,
    bf16: peer("bfloat16"),
    fp32: peer("float32"),
  }));
  return [
    ...results,
    { name: "exact and fast", measured: `${exact.toFixed(0)} and ${fast.toFixed(0)} tokens/s` },
    python ? compareFastWithPeer({ fast, bf16, fp32 }) : NO_PEER,
  ];
}
