/** Times Trace Scope and transformers on the same texts. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import path from "node:path";
import { Analyser, type AnalyserOptions } from "../../src/analysis/analyser";
import type { DeviceChoice } from "../../src/engine/devices";
import { cacheFolder, installPath } from "../../src/store/paths";
import { bareTextTurns } from "../../src/traces/bare-text";
import type { Turn } from "../../src/traces/trace";
import { atLeast, measureMilliseconds, median, readPeakMemory, type Result } from "./measure";

export interface Setting {
  readonly device: DeviceChoice;
  /** A Python with scripts/python/requirements.txt installed. */
  readonly python?: string;
  readonly rounds: number;
}

export const NO_PEER = { name: "transformers", measured: "not run: name a Python with --python" };

function forgetReadings(): void {
  rmSync(path.join(cacheFolder(), "readings"), { recursive: true, force: true });
}

export function openAnalyser(options: AnalyserOptions): Promise<Analyser> {
  forgetReadings();
  return Analyser.open(options, { approve: () => Promise.resolve() });
}

export async function* analyseTurns(analyser: Analyser, all: readonly (readonly Turn[])[]) {
  const traces = all.map((turns) => ({ id: "", label: null, positive: null, turns }));
  for await (const outcome of analyser.analyseAll(traces)) {
    if ("error" in outcome) throw outcome.error;
    yield outcome.analysis;
  }
}

/** From text to scores and into the cache. The first text warms up, and is not counted, here or in Python. */
export async function timeReading([first, ...rest]: readonly string[], options: AnalyserOptions) {
  const analyser = await openAnalyser(options);
  await analyser.analyse(bareTextTurns(first), { priority: "batch" });
  const lengths: number[] = [];
  const milliseconds = await measureMilliseconds(async () => {
    for await (const { rows } of analyseTurns(analyser, rest.map(bareTextTurns))) lengths.push(rows.length);
  });
  analyser.dispose();
  return { lengths, rate: (1000 * lengths.reduce((sum, length) => sum + length)) / milliseconds };
}

/** Seconds from the command's launch to its first line and to its exit, and its peak memory as last seen. */
export async function timeCommand(...args: string[]) {
  forgetReadings();
  const began = performance.now();
  const child = spawn(process.execPath, [installPath("dist", "cli", "main.js"), ...args, "--json"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  let first: number | undefined;
  child.stdout.on("data", () => (first ??= performance.now()));
  let memory = 0;
  const watch = setInterval(() => (memory = Math.max(memory, readPeakMemory(child.pid))), 1000);
  const [status] = (await once(child, "exit").finally(() => clearInterval(watch))) as [number];
  if (status !== 0) throw new Error(`tracescope ${args.join(" ")} ended with status ${status}.`);
  const exit = performance.now();
  return { first: ((first ?? exit) - began) / 1000, exit: (exit - began) / 1000, memory };
}

export function timePeer(
  { python, device }: Required<Pick<Setting, "python" | "device">>,
  file: string,
  { model, block, dtype }: { model: string; block: number; dtype: "float32" | "bfloat16" },
) {
  const script = installPath("scripts", "python", "bench_peer.py");
  const args = [script, file, model, String(block), dtype, device === "cpu" ? "cpu" : "cuda"];
  const launched = Date.now() / 1000;
  const report = JSON.parse(execFileSync(python, args, { encoding: "utf8", stdio: "pipe" })) as Record<string, number>;
  return { rate: report.tokens / report.seconds, launch: report.firstResultAt - launched };
}

/** On a CPU without bf16 instructions, PyTorch is far faster in fp32. The target is against the faster of the two. */
export function compareFastWithPeer({ fast, bf16, fp32 }: Record<"fast" | "bf16" | "fp32", number>): Result {
  const rates = `${bf16.toFixed(0)} tokens/s in bf16 and ${fp32.toFixed(0)} in fp32; fast is`;
  return atLeast("transformers at its faster precision", rates, fast / Math.max(bf16, fp32), 2);
}

/** The measurements take turns, so that a change in the machine's load falls on all of them. */
export async function takeTurns<Name extends string>(
  rounds: number,
  measure: () => Promise<Record<Name, number>>,
): Promise<Record<Name, number>> {
  const runs: Record<Name, number>[] = [];
  for (let round = 0; round < rounds; round++) runs.push(await measure());
  const names = Object.keys(runs[0]) as Name[];
  return Object.fromEntries(names.map((name) => [name, median(runs.map((run) => run[name]))])) as Record<Name, number>;
}
