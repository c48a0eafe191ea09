/** The kit's second half: node check.js FOLDER SECONDS [DEVICE…], where run.py has filled the folder. */
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { Analyser } from "../../src/analysis/analyser";
import { hasCudaProvider } from "../../src/engine/cuda";
import type { Placement } from "../../src/engine/device-selector";
import { type Device, DEVICE_NAMES, DEVICES, type Precision, PRECISIONS } from "../../src/engine/devices";
import { FAST_TOLERANCE, relativeError, TOLERANCE } from "../../src/engine/self-check";
import type { Row } from "../../src/readings/rows";
import { quantile, range, sorted, sum } from "../../src/stats/summary";
import { getErrorMessage } from "../../src/store/errors";
import { cacheFolder } from "../../src/store/paths";
import { unpack } from "../../src/store/tensors/entry";
import { readSafetensors } from "../../src/store/tensors/safetensors";
import { bareTextTurns } from "../../src/traces/bare-text";
import { useScratchCache } from "../bench/scratch-cache";

type Token = Pick<Row, "activations" | "featureIndices">;

const [folder, seconds, ...named] = process.argv.slice(2);
const pytorch = z
  .object({ peer: z.string(), rates: z.record(z.string(), z.number()), texts: z.array(z.string()), compared: z.int() })
  .parse(JSON.parse(readFileSync(path.join(folder, "pytorch.json"), "utf8")));
const traces = pytorch.texts.map((text) => ({ id: "", label: null, positive: null, turns: bareTextTurns(text) }));
const peerRate = Math.max(...Object.values(pytorch.rates));

async function readPytorchTokens(precision: "exact" | "bf16"): Promise<Token[]> {
  const { entries } = await readSafetensors(path.join(folder, "pytorch.safetensors"));
  const [activations, features] = [precision, `${precision} features`].map((name) => {
    const entry = entries.get(name);
    if (!entry) throw new Error(`run.py wrote no tensor "${name}".`);
    const [values, [rows, width]] = [unpack(entry), entry.shape];
    return range(rows).map((row) => values.subarray(row * width, (row + 1) * width));
  });
  return features.map((row, token) => ({
    activations: activations[token],
    featureIndices: Uint32Array.from(row.keys()).filter((index) => row[index] !== 0),
  }));
}

function compare(actual: readonly Token[], expected: readonly Token[]) {
  if (actual.length !== expected.length) throw new Error(`${actual.length} tokens were read, not ${expected.length}.`);
  const errors = sorted(
    expected.map(({ activations }, token) => relativeError(actual[token].activations, activations)),
  );
  const [median, tail, worst] = [0.5, 0.99, 1].map((share) => quantile(errors, share));
  const kept = expected.map(
    ({ featureIndices }, token) =>
      featureIndices.filter((index) => actual[token].featureIndices.includes(index)).length,
  );
  const share = sum(kept) / sum(expected.map(({ featureIndices }) => featureIndices.length));
  const figures = [median, tail, worst].map((error) => error.toExponential(1)).join(", ");
  const line = `  Error at the median, 99th percentile and worst: ${figures}. ${(100 * share).toFixed(2)} % of the features still fire.`;
  return { median, tail, worst, line };
}

/** From text to rows, with the tokenizer, the SAE's fit, and the cache of readings unless TRACESCOPE_CACHE_GB is 0. */
async function timeReading(analyser: Analyser): Promise<number> {
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  let tokens = 0;
  for await (const outcome of analyser.analyseAll(traces.slice(pytorch.compared))) {
    if ("error" in outcome) throw outcome.error;
    tokens += outcome.analysis.rows.length;
    if (elapsed() > Number(seconds)) break;
  }
  return tokens / elapsed();
}

/** Whether the numbers are within the tolerance of the precision that was used. */
async function check(device: Device, precision: Precision, expected: readonly Token[]): Promise<boolean> {
  rmSync(path.join(cacheFolder(), "readings"), { recursive: true, force: true });
  let placement: Placement | undefined;
  const began = performance.now();
  const analyser = await Analyser.open(
    { model: path.join(folder, "model"), sae: path.join(folder, "sae"), device, precision },
    { approve: () => Promise.resolve(), onEngineState: (state) => state.phase === "ready" && (placement = state) },
  );
  try {
    const rows: Row[] = [];
    for (const { turns } of traces.slice(0, pytorch.compared))
      rows.push(...(await analyser.analyse(turns, { priority: "batch" })).rows);
    const { attention, weights, reason } = placement ?? {};
    const wait = ((performance.now() - began) / 1000).toFixed(0);
    console.log(
      `  ${String(reason)}\n  ${String(attention)} attention, ${String(weights)} weights; checked and loaded in ${wait} s.`,
    );
    const { median, tail, worst, line } = compare(rows, expected);
    console.log(line);
    const rate = await timeReading(analyser);
    console.log(`  ${rate.toFixed(0)} tokens/s: ${(rate / peerRate).toFixed(3)} times PyTorch's best.`);
    return analyser.source.precision === "exact"
      ? worst <= TOLERANCE
      : median <= FAST_TOLERANCE.median && tail <= FAST_TOLERANCE.tail;
  } finally {
    analyser.dispose();
  }
}

async function main(): Promise<void> {
  const usual = hasCudaProvider() ? ["cuda", "webgpu"] : ["webgpu"];
  const devices = z.array(z.enum(DEVICES)).parse(named.length > 0 ? named : usual);
  useScratchCache(folder);
  const expected = await readPytorchTokens("exact");
  console.log(`${pytorch.peer}, bf16\n${compare(await readPytorchTokens("bf16"), expected).line}`);
  for (const [size, rate] of Object.entries(pytorch.rates))
    console.log(`  ${rate.toFixed(0)} tokens/s in batches of ${size}.`);
  for (const device of devices) {
    for (const precision of PRECISIONS) {
      console.log(`Trace Scope on ${DEVICE_NAMES[device]}, ${precision}`);
      const passes = await check(device, precision, expected).catch((error: unknown) =>
        console.log(`  ${getErrorMessage(error)}`),
      );
      if (passes) continue;
      console.log("  FAILED");
      process.exitCode = 1;
    }
  }
}

void main();
