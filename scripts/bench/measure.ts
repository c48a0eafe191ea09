import { spawnSync } from "node:child_process";

/** One line of the benchmark's table. */
export interface Result {
  readonly name: string;
  readonly measured: string;
  readonly target?: string;
  readonly isMet?: boolean;
}

export async function measureMilliseconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function median(values: readonly number[]): number {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

/** A wait is judged by its worst case. */
export function latency(name: string, milliseconds: readonly number[], limit: number): Result {
  const worst = Math.max(...milliseconds);
  const measured = `median ${median(milliseconds).toFixed(0)} ms, worst ${worst.toFixed(0)} ms of ${milliseconds.length}`;
  return { name, measured, target: `${limit} ms`, isMet: worst <= limit };
}

export function atLeast(name: string, lead: string, ratio: number, target: number): Result {
  return { name, measured: `${lead} ${ratio.toFixed(2)} times`, target: `${target} times`, isMet: ratio >= target };
}

export function atMost(name: string, value: number, limit: number, format: (value: number) => string): Result {
  return { name, measured: format(value), target: format(limit), isMet: value <= limit };
}

/** The most memory that a process and its children have each had at once, added up. Linux alone says. */
export function readPeakMemory(pid: number | undefined): number {
  if (process.platform !== "linux") return NaN;
  // A process may end at any moment, and then counts for nothing.
  const status = spawnSync("cat", [`/proc/${String(pid)}/status`], { encoding: "utf8" }).stdout;
  const own = Number(/VmHWM:\s+(\d+)/.exec(status)?.[1] ?? 0) * 1024;
  const children = spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" })
    .stdout.split("\n")
    .filter(Boolean);
  return children.reduce((sum, child) => sum + readPeakMemory(Number(child)), own);
}
