/** Measures the speed and memory targets, and exits with 1 where one is missed. docs/results.md has the method. */
import { availableParallelism, cpus } from "node:os";
import { Argument, Command, Option } from "commander";
import { DEVICES } from "../../src/engine/devices";
import { bigFiles } from "./big-files";
import { cudaTraffic } from "./cuda-traffic";
import { explanation } from "./explanation";
import { generation } from "./generation";
import { grouping } from "./grouping";
import { hugeTurn } from "./huge-turn";
import { largeModel } from "./large-model";
import { fromCache, opening, typing } from "./latency";
import { logitLens } from "./logit-lens";
import { longTrace } from "./long-trace";
import { largerModel } from "./larger-model";
import { manyTraces } from "./many-traces";
import type { Result } from "./measure";
import { timeOperations } from "./operations";
import { fastErrors } from "./precision";
import type { Setting } from "./reading";
import { references } from "./references";
import { scanMemory, scanRate } from "./scan";
import { useScratchCache } from "./scratch-cache";
import { sharedPrompt } from "./shared-prompt";
import { searching } from "./search";
import { madeUpTexts, scratch, readTexts } from "./texts";
import { throughput } from "./throughput";
import { training } from "./training";
import { realServer, replayedServer } from "./vllm";

type Options = Setting & { readonly traces?: string; readonly limit: number; readonly only?: string[] };

async function chooseTexts({ traces, limit }: Options): Promise<string[]> {
  return traces ? (await readTexts(traces)).slice(0, limit) : madeUpTexts(limit, 2700, "Trace");
}

const PARTS: Record<string, (options: Options) => Promise<Result[]>> = {
  throughput: async (options) => throughput(await chooseTexts(options), options),
  precision: async (options) => fastErrors(await chooseTexts(options), { device: options.device }),
  "1.7b": async (options) => largerModel(await chooseTexts(options), options),
  prefix: ({ device }) => sharedPrompt(device),
  generation,
  "logit-lens": ({ device }) => logitLens(device),
  opening: ({ device }) => opening(device),
  typing: ({ device }) => typing(device),
  cache: ({ device }) => fromCache(device),
  explain: ({ device }) => explanation(device),
  operations: ({ only }) => timeOperations(20, only),
  "operations-large": ({ only }) => timeOperations(1000, only),
  files: bigFiles,
  training: ({ device }) => training(device),
  grouping,
  scan: scanRate,
  "scan-memory": scanMemory,
  search: searching,
  references: ({ device }) => references(device),
  long: ({ device }) => longTrace(device),
  huge: hugeTurn,
  many: manyTraces,
  large: largeModel,
  traffic: cudaTraffic,
  replay: replayedServer,
  vllm: realServer,
};

/** These take minutes, and `references` and `large` take 6 and 7 GB of disk, and the last two need vllm-lens, so they run only when they are named. */
const SLOW_PARTS = [
  "1.7b",
  "operations-large",
  "files",
  "scan-memory",
  "references",
  "long",
  "huge",
  "many",
  "large",
  "traffic",
  "replay",
  "vllm",
];

async function main(parts: string[], options: Options): Promise<void> {
  console.log(
    `${cpus()[0].model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}, device ${options.device}\n`,
  );
  useScratchCache(scratch);
  for (const part of parts) {
    for (const { name, measured, target, isMet } of await PARTS[part](options)) {
      console.log(`${name.padEnd(40)} ${measured}${target ? ` (target ${target}: ${isMet ? "met" : "MISSED"})` : ""}`);
      if (isMet === false) process.exitCode = 1;
    }
  }
}

void new Command("npm run bench --")
  .addArgument(
    new Argument("[parts...]")
      .choices(Object.keys(PARTS))
      .default(Object.keys(PARTS).filter((part) => !SLOW_PARTS.includes(part))),
  )
  .option(
    "--traces <file>",
    "the traces for the throughput, such as gold_106.json; by default, made-up ones of its length",
  )
  .option("--limit <n>", "how many of them", Number, 24)
  .option("--only <names...>", "the operations to time, by their names in the library")
  .option("--rounds <n>", "how often the throughput is measured", Number, 3)
  .option("--python <path>", "a Python with scripts/python/requirements.txt installed, for the peers")
  .addOption(new Option("--device <name>").choices(DEVICES).default("cpu"))
  .action(main)
  .parseAsync();
