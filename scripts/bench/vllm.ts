/** Whether we keep up with a vLLM server. Both parts need `--python` with vllm-lens, and `vllm` needs it on the PATH too. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { Analyser } from "../../src/analysis/analyser";
import { loadSetup } from "../../src/analysis/setup";
import { BUNDLED_HOOK, BUNDLED_MODEL } from "../../src/lenses/bundled";
import { PROBE_HEADER } from "../../src/probes/probe-file";
import { tokenize } from "../../src/readings/tokens";
import { Random } from "../../src/stats/random";
import { range, sum } from "../../src/stats/summary";
import { installPath } from "../../src/store/paths";
import { formatBytes } from "../../src/store/units";
import { atLeast, measureMilliseconds, median, readPeakMemory, type Result } from "./measure";
import { startVllm } from "./start-vllm";
import { scratch } from "./texts";
import type { Setting } from "./reading";

const SCRIPT = installPath("scripts", "python", "bench_vllm.py");
const AGREES = { approve: () => Promise.resolve() };
const [WIDTH, TOKENS] = [4096, 1000];
const REPLAYED_TRACES = 200;
const [FEWEST_TOKENS_PER_SECOND, MOST_BYTES] = [20_000, 1e9];

/** Each is one token of the bundled model's, so all traces have one length. */
const WORDS = "the of and to in is that it was for on are with as they be at one have this".split(" ");

function makeTexts(count: number): string[] {
  const random = new Random(1);
  return range(count).map(() =>
    range(TOKENS)
      .map(() => ` ${WORDS[random.below(WORDS.length)]}`)
      .join(""),
  );
}

function writeProbe(model: string, width: number): string {
  const file = path.join(scratch, `residual-${width}.probe.json`);
  const lens = { model, hook: BUNDLED_HOOK, input: "residual", pooling: "mean" };
  writeFileSync(
    file,
    JSON.stringify({ ...PROBE_HEADER, name: "p", ...lens, weights: range(width).map(Math.sin), bias: 0 }),
  );
  return file;
}

function requirePython({ python }: Setting): string {
  if (!python) throw new Error("Name a Python that has vllm-lens with --python.");
  return python;
}

/** `tracescope score` with a residual probe and its cache, from its first row to its last. */
export async function replayedServer(setting: Setting): Promise<Result[]> {
  const model = path.join(scratch, "replayed");
  mkdirSync(model);
  const { tokenizerFile, vocabulary } = (await loadSetup({}, AGREES)).lens.model;
  copyFileSync(tokenizerFile, path.join(model, "tokenizer.json"));
  const sizes = { hidden_size: WIDTH, num_hidden_layers: 32, vocab_size: vocabulary };
  writeFileSync(path.join(model, "config.json"), JSON.stringify({ model_type: "replayed", ...sizes }));
  const file = path.join(scratch, "replayed.jsonl");
  writeFileSync(
    file,
    makeTexts(REPLAYED_TRACES)
      .map((text) => `${JSON.stringify({ text })}\n`)
      .join(""),
  );

  const server = spawn(requirePython(setting), [SCRIPT, "replay", model, String(WIDTH)], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [port] = (await once(createInterface(server.stdout), "line")) as [string];
    const score = [
      "score",
      file,
      "--json",
      "--probe",
      writeProbe(model, WIDTH),
      "--vllm",
      `http://127.0.0.1:${port}/v1`,
    ];
    const child = spawn(process.execPath, [installPath("dist", "cli", "main.js"), ...score], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    const times: number[] = [];
    let peak = NaN;
    for await (const _ of createInterface(child.stdout))
      // After its last rows the process may have gone.
      if (times.push(performance.now()) === REPLAYED_TRACES - 20) peak = readPeakMemory(child.pid);
    if (times.length !== REPLAYED_TRACES) throw new Error(`Only ${times.length} traces were scored.`);
    const rate = (1000 * TOKENS * (times.length - 1)) / (times[times.length - 1] - times[0]);
    return [
      {
        name: `A replaying server, width ${WIDTH}`,
        measured: `${rate.toFixed(0)} tokens/s`,
        target: `${FEWEST_TOKENS_PER_SECOND}`,
        isMet: rate >= FEWEST_TOKENS_PER_SECOND,
      },
      {
        name: "Memory meanwhile",
        measured: formatBytes(peak),
        target: formatBytes(MOST_BYTES),
        isMet: peak < MOST_BYTES,
      },
    ];
  } finally {
    server.kill();
  }
}

/** The bundled model on a real vLLM, read in turn by us and by the plugin's own client with as many requests under way. */
export async function realServer(setting: Setting & { readonly limit: number }): Promise<Result[]> {
  const python = requirePython(setting);
  const { lens } = await loadSetup({ model: BUNDLED_MODEL, hook: BUNDLED_HOOK }, AGREES);
  const traces = makeTexts(setting.limit).map((text, id) => ({
    id: String(id),
    label: null,
    positive: null,
    turns: [{ role: "text", text } as const],
  }));
  const prompts = await Promise.all(
    traces.map(async ({ turns }) => (await tokenize(turns, lens)).tokens.map(({ id }) => id)),
  );
  const file = path.join(scratch, "prompts.json");
  writeFileSync(file, JSON.stringify(prompts));
  const tokens = sum(prompts.map(({ length }) => length));

  const { origin, stop } = await startVllm([BUNDLED_MODEL, "--dtype", "bfloat16"]);
  const [own, peer]: number[][] = [[], []];
  try {
    for (const round of range(setting.rounds)) {
      const { stdout } = await promisify(execFile)(python, [
        SCRIPT,
        "client",
        origin,
        String(lens.hook.blocks - 1),
        file,
      ]);
      peer.push(tokens / Number(stdout.trim().split("\n").at(-1)));
      process.env.TRACESCOPE_CACHE = path.join(scratch, `served-${round}`);
      const options = { model: BUNDLED_MODEL, probes: [writeProbe(BUNDLED_MODEL, lens.hook.width)], vllm: origin };
      const analyser = await Analyser.open(options, AGREES);
      const milliseconds = await measureMilliseconds(async () => {
        for await (const outcome of analyser.analyseAll(traces)) if ("error" in outcome) throw outcome.error;
      }).finally(() => analyser.dispose());
      own.push((1000 * tokens) / milliseconds);
    }
  } finally {
    await stop();
  }
  const rates = `${median(own).toFixed(0)} tokens/s against ${median(peer).toFixed(0)}:`;
  return [atLeast("A real vLLM, against its plugin's client", rates, median(own) / median(peer), 0.9)];
}
