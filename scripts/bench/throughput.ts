import { buildEnginePlan } from "../../src/engine/plan";
import { BUNDLED_MODEL } from "../../src/lenses/bundled";
import { countOperations, timeBareProduct } from "./bare-products";
import { atLeast, type Result } from "./measure";
import {
  compareFastWithPeer,
  NO_PEER,
  openAnalyser,
  type Setting,
  takeTurns,
  timeCommand,
  timePeer,
  timeReading,
} from "./reading";
import { madeUpTexts, saveTraces } from "./texts";

/** The bundled lens at both precisions, beside transformers and beside onnxruntime's bare products. */
export async function throughput(texts: readonly string[], { device, python, rounds }: Setting): Promise<Result[]> {
  const file = saveTraces("throughput", texts);
  const shortTexts = await madeUpTexts(1001, 66, "");
  const analyser = await openAnalyser({ device });
  const plan = buildEnginePlan(analyser.lens);
  analyser.dispose();
  const peer = (dtype: "float32" | "bfloat16") =>
    python
      ? timePeer({ python, device }, file, { model: BUNDLED_MODEL, block: plan.network.blocks.length - 1, dtype })
      : { rate: NaN, launch: NaN };

  const { exact, bare, fast, bf16, fp32, short, launch, peerLaunch } = await takeTurns(rounds, async () => {
    const { rate: exact, lengths } = await timeReading(texts, { device });
    const bare = (await timeBareProduct()) / countOperations(plan, lengths);
    const { rate: fast } = await timeReading(texts, { device, precision: "fast" });
    const [{ rate: bf16, launch: peerLaunch }, { rate: fp32 }] = [peer("bfloat16"), peer("float32")];
    const { rate: short } = await timeReading(shortTexts, { device });
    const { first: launch } = await timeCommand("score", file, "--limit", "1", "--device", device);
    return { exact, bare, fast, bf16, fp32, short, launch, peerLaunch };
  });
  const perSecond = (rate: number) => `${rate.toFixed(0)} tokens/s`;
  const own = [
    {
      name: `exact, ${texts.length} traces`,
      measured: `${perSecond(exact)}, first result after ${launch.toFixed(2)} s`,
    },
    { name: "fast", measured: perSecond(fast) },
    atLeast("onnxruntime's bare fp32 products", `allow ${perSecond(bare)}; exact is`, exact / bare, 0.8),
    atLeast("1,000 traces of 20 tokens", `${perSecond(short)}; of the long traces' rate, that is`, short / exact, 0.7),
  ];
  if (!python) return [...own, NO_PEER];
  return [
    ...own,
    compareFastWithPeer({ fast, bf16, fp32 }),
    atLeast("transformers in fp32", `${perSecond(fp32)}; exact is`, exact / fp32, 1.15),
    atLeast(
      "Python's first result",
      `after ${peerLaunch.toFixed(2)} s; Trace Scope is sooner by`,
      peerLaunch / launch,
      3,
    ),
  ];
}
