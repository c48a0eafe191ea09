import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import path from "node:path";
import { Analyser } from "../../src/analysis/analyser";
import type { DeviceChoice } from "../../src/engine/devices";
import { cacheFolder, installPath } from "../../src/store/paths";
import { bareTextTurns } from "../../src/traces/bare-text";
import type { Turn } from "../../src/traces/trace";
import { atLeast, median, measureMilliseconds, type Result } from "./measure";
import { madeUpTexts, saveTraces } from "./texts";

export interface Setting {
  readonly device: DeviceChoice;
  /** A Python with scripts/python/requirements.txt installed. */
  readonly python?: string;
  readonly rounds: number;
}

function forgetReadings(): void {
  rmSync(path.join(cacheFolder(), "readings"), { recursive: true, force: true });
}

/** From text to scores and into the cache. The first trace warms up, and is not counted, here or in Python. */
async function tokensPerSecond([first, ...rest]: readonly (readonly Turn[])[], device: DeviceChoice): Promise<number> {
  forgetReadings();
  const analyser = await Analyser.open({ device }, { approve: () => Promise.resolve() });
  await analyser.analyse(first, { priority: "batch" });
  let tokens = 0;
  const milliseconds = await measureMilliseconds(async () => {
    for await (const outcome of analyser.analyseAll(
      rest.map((turns) => ({ id: "", label: null, positive: null, turns })),
    )) {
      if ("error" in outcome) throw outcome.error;
      tokens += outcome.analysis.rows.length;
    }
  });
  analyser.dispose();
  return (1000 * tokens) / milliseconds;
}

async function secondsToFirstResult(file: string, device: DeviceChoice): Promise<number> {
  forgetReadings();
  const args = [installPath("dist", "cli", "main.js"), "score", file, "--json", "--limit", "1", "--device", device];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const milliseconds = await measureMilliseconds(() => once(child.stdout, "data"));
  await closed;
  return milliseconds / 1000;
}

function runPeer(python: string, file: string, way: "whole" | "cut", device: DeviceChoice) {
  const args = [installPath("scripts", "python", "bench_peer.py"), file, way, device === "cpu" ? "cpu" : "cuda"];
  const launched = Date.now() / 1000;
  const report = JSON.parse(execFileSync(python, args, { encoding: "utf8", stdio: "pipe" })) as Record<string, number>;
  return { rate: report.tokens / report.seconds, launch: report.firstResultAt - launched };
}

/** Trace Scope and its peers alternate, so that a change in the machine's load falls on all of them. */
export async function throughput(texts: readonly string[], { device, python, rounds }: Setting): Promise<Result[]> {
  const file = saveTraces("throughput", texts);
  const short = (await madeUpTexts(501, 66, "")).map(bareTextTurns);
  const runs: {
    rate: number;
    shortRate: number;
    launch: number;
    peers?: Record<"whole" | "cut", ReturnType<typeof runPeer>>;
  }[] = [];
  for (let round = 0; round < rounds; round++) {
    runs.push({
      rate: await tokensPerSecond(texts.map(bareTextTurns), device),
      shortRate: await tokensPerSecond(short, device),
      launch: await secondsToFirstResult(file, device),
      peers: python
        ? { whole: runPeer(python, file, "whole", device), cut: runPeer(python, file, "cut", device) }
        : undefined,
    });
  }
  const [rate, shortRate, launch] = (["rate", "shortRate", "launch"] as const).map((key) =>
    median(runs.map((run) => run[key])),
  );
  const results = [
    {
      name: `Trace Scope, ${texts.length} traces`,
      measured: `${rate.toFixed(0)} tokens/s, first result after ${launch.toFixed(2)} s`,
    },
    atLeast(
      "500 traces of 20 tokens",
      `${shortRate.toFixed(0)} tokens/s; of the long traces' rate, that is`,
      shortRate / rate,
      0.7,
    ),
  ];
  const peers = runs.flatMap((run) => run.peers ?? []);
  if (peers.length === 0)
    return [...results, { name: "transformers", measured: "not run: name a Python with --python" }];
  const [whole, cut] = (["whole", "cut"] as const).map((way) => median(peers.map((peer) => peer[way].rate)));
  const peerLaunch = median(peers.map((peer) => peer.whole.launch));
  return [
    ...results,
    atLeast("transformers, whole model", `${whole.toFixed(0)} tokens/s; Trace Scope is`, rate / whole, 2.6),
    atLeast("transformers, cut at the hook", `${cut.toFixed(0)} tokens/s; Trace Scope is`, rate / cut, 1.15),
    atLeast(
      "Python's first result",
      `after ${peerLaunch.toFixed(2)} s; Trace Scope is sooner by`,
      peerLaunch / launch,
      3,
    ),
  ];
}

/** Twenty chats with a system prompt of some 900 tokens. In one set, each prompt starts with another number. */
export async function sharedPrompt(device: DeviceChoice): Promise<Result[]> {
  const [[prompt], replies] = [await madeUpTexts(1, 3600, "Rules"), await madeUpTexts(40, 160, "Message")];
  const chats = (buildSystemPrompt: (index: number) => string) =>
    Array.from({ length: 20 }, (_, index): Turn[] => [
      { role: "system", text: buildSystemPrompt(index) },
      { role: "user", text: replies[index] },
      { role: "assistant", text: replies[20 + index] },
    ]);
  const warmUp = bareTextTurns(replies.join(" "));
  const shared = await tokensPerSecond([warmUp, ...chats(() => `10 ${prompt}`)], device);
  const apart = await tokensPerSecond([warmUp, ...chats((index) => `${10 + index} ${prompt}`)], device);
  return [
    atLeast(
      "20 chats that share a system prompt",
      `${shared.toFixed(0)} against ${apart.toFixed(0)} tokens/s:`,
      shared / apart,
      3,
    ),
  ];
}
