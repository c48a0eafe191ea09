import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { openSession } from "../../src/api";
import { cacheFolder, installPath } from "../../src/store/paths";
import { formatBytes } from "../../src/store/units";
import { atLeast, measureMilliseconds, median, readPeakMemory, type Result } from "./measure";
import { madeUpTexts, saveTraces, scratch } from "./texts";
import type { Setting } from "./reading";

const MANY_TRACES = 100_000;
const TINY_WIDTH = 32;

/** A scan against `score`, which is the plain reading, on the same traces at one precision. Neither finds them in the cache. */
export async function scanRate({ device, rounds }: Setting): Promise<Result[]> {
  const file = saveTraces("scan", await madeUpTexts(120, 300, "Trace"));
  const session = openSession({ device, probes: ["alignment-faking"], onMessage: () => undefined });
  const time = (work: () => Promise<unknown>) => {
    for (const name of ["readings", "scans"]) rmSync(path.join(cacheFolder(), name), { recursive: true, force: true });
    return measureMilliseconds(work);
  };
  await session.score({ file, limit: 2 });
  const ratios: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const plain = await time(() => session.score({ file }));
    ratios.push(plain / (await time(() => session.scan({ file, probe: "alignment-faking", precision: "exact" }))));
  }
  session.close();
  return [atLeast("Scanning 120 traces", "of the plain reading rate, that is", median(ratios), 0.9)];
}

/** A tiny model serves, as what grows with the traces is the program's memory and not the model's. */
export async function scanMemory(): Promise<Result[]> {
  const file = saveTraces("traffic", await madeUpTexts(MANY_TRACES, 12, ""));
  const probe = path.join(scratch, "tiny.probe.json");
  const lens = { model: installPath("test", "fixtures", "models", "llama"), hook: "blocks.0.hook_resid_post" };
  const readOut = {
    input: "residual",
    pooling: "mean",
    bias: 0,
    weights: Array.from({ length: TINY_WIDTH }, (_, at) => Math.sin(at)),
  };
  writeFileSync(probe, JSON.stringify({ format: "tracescope-probe", version: 1, name: "tiny", ...lens, ...readOut }));

  const args = ["scan", file, "--probe", probe, "--top", "1000", "--device", "cpu", "--json"];
  const child = spawn(process.execPath, [installPath("dist", "cli", "main.js"), ...args], { stdio: "ignore" });
  let peak = 0;
  const watch = setInterval(() => (peak = Math.max(peak, readPeakMemory(child.pid))), 250);
  const milliseconds = await measureMilliseconds(() => once(child, "close"));
  clearInterval(watch);
  if (child.exitCode !== 0) throw new Error(`The scan ended with status ${String(child.exitCode)}.`);
  return [
    {
      name: `Scanning ${MANY_TRACES} traces`,
      measured: `peak ${formatBytes(peak)}, program and engine, in ${(milliseconds / 1000).toFixed(0)} s`,
      target: "1 GB",
      isMet: peak > 0 && peak < 1e9,
    },
  ];
}
