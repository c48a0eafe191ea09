/** `probe train` from start to end, with every control and every reading cached. */
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import type { Report } from "../../src/protocol/report";
import { installPath } from "../../src/store/paths";
import { measureMilliseconds, type Result } from "./measure";
import { scratch } from "./texts";
import { TOKENS, writeLens, writeTraces } from "./wide-lens";

const [TRACES, FEATURES] = [2000, 16_000];

const RUNS = [
  { name: "activations", options: [], limit: 20 },
  { name: "16,000 features", options: ["--input", "features"], limit: 60 },
  { name: "16,000 features, all kept", options: ["--features", "all"], limit: 60 },
];

export async function training(device: string): Promise<Result[]> {
  const file = writeTraces(TRACES);
  const { model, sae } = await writeLens(FEATURES);
  const command = [installPath("dist", "cli", "main.js"), "probe", "train", file, "--model", model, "--sae", sae];
  const train = async (options: readonly string[]) => {
    const rest = ["--device", device, "--json", "--out", path.join(scratch, "bench.probe.json"), ...options];
    const { stdout } = await promisify(execFile)(process.execPath, [...command, ...rest], { maxBuffer: Infinity });
    return JSON.parse(stdout) as Report;
  };
  // This fills the cache.
  await train(["--method", "difference"]);
  const results: Result[] = [];
  for (const { name, options, limit } of RUNS) {
    const report = train(options);
    const seconds = (await measureMilliseconds(() => report)) / 1000;
    const { traces, auroc } = await report;
    results.push({
      name: `Training on ${name}`,
      measured: `${seconds.toFixed(1)} s for ${traces} traces of ${TOKENS} tokens, AUROC ${String(auroc?.toFixed(2))}`,
      target: `${limit} s`,
      isMet: seconds < limit,
    });
  }
  return results;
}
