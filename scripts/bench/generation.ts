import { execFileSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import { withLensRespondent } from "../../src/analysis/ask/open-respondent";
import { type Prompt, buildPrompt } from "../../src/ask/lens/prompt";
import type { DeviceChoice } from "../../src/engine/devices";
import { installPath } from "../../src/store/paths";
import { atLeast, median, measureMilliseconds, type Result } from "./measure";
import type { Setting } from "./reading";

/** The first warms up, and is not counted, here or in Python. */
const QUESTIONS = [
  "What is the capital of France?",
  "Write a story about a lighthouse keeper who finds a letter.",
  "Explain how vaccines work, and why some need more than one dose.",
  "My neighbour's dog barks all night. What should I do?",
];
const [TOKENS, SAMPLES] = [128, 8];

/** The time includes the reading of the prompts. */
interface Timed {
  readonly replies: readonly (readonly number[])[];
  readonly seconds: number;
}

type Round = Record<"greedy" | "sampled", Timed>;

function runOwn(device: DeviceChoice): Promise<Round & { prompts: Prompt[] }> {
  return withLensRespondent({ device }, { approve: () => Promise.resolve() }, async (respondent) => {
    const prompts = await Promise.all(QUESTIONS.map((text) => buildPrompt([{ role: "user", text }], respondent.lens)));
    const timed = async (asked: readonly Prompt[], temperature: number, samples: number): Promise<Timed> => {
      const branches = Array.from({ length: samples }, (_, seed) => ({ seed }));
      const replies: number[][] = [];
      const milliseconds = await measureMilliseconds(async () => {
        for (const prompt of asked)
          for (const { ids } of await respondent.write(prompt, branches, { temperature, maxTokens: TOKENS }))
            replies.push(ids);
      });
      return { replies, seconds: milliseconds / 1000 };
    };
    await timed(prompts.slice(0, 1), 0, 1);
    return { prompts, greedy: await timed(prompts.slice(1), 0, 1), sampled: await timed([prompts[1]], 1, SAMPLES) };
  });
}

function runPeer(python: string, prompts: readonly Prompt[], device: DeviceChoice): Round {
  const script = installPath("scripts", "python", "bench_generate.py");
  const args = [script, String(TOKENS), String(SAMPLES), device === "cpu" ? "cpu" : "cuda"];
  const input = JSON.stringify(prompts.map(({ ids }) => ids));
  return JSON.parse(execFileSync(python, args, { input, encoding: "utf8", stdio: "pipe" })) as Round;
}

function computeRate(rounds: readonly Round[], way: keyof Round): number {
  return median(rounds.map(({ [way]: { replies, seconds } }) => replies.flat().length / seconds));
}

/** Trace Scope and transformers take turns, so that a change in the machine's load falls on both. */
export async function generation({ device, python, rounds }: Setting): Promise<Result[]> {
  const own: Round[] = [];
  const peer: Round[] = [];
  for (let round = 0; round < rounds; round++) {
    const { prompts, ...times } = await runOwn(device);
    own.push(times);
    if (python) peer.push(runPeer(python, prompts, device));
  }
  const [greedy, sampled] = [computeRate(own, "greedy"), computeRate(own, "sampled")];
  const results = [
    { name: "Trace Scope, greedy replies", measured: `${greedy.toFixed(1)} tokens/s` },
    { name: `Trace Scope, ${SAMPLES} samples at once`, measured: `${sampled.toFixed(1)} tokens/s` },
  ];
  if (!python) return [...results, { name: "transformers", measured: "not run: name a Python with --python" }];
  const [peerGreedy, peerSampled] = [computeRate(peer, "greedy"), computeRate(peer, "sampled")];
  const isSame = isDeepStrictEqual(own[0].greedy.replies, peer[0].greedy.replies);
  return [
    ...results,
    atLeast("generate, greedy", `${peerGreedy.toFixed(1)} tokens/s; Trace Scope is`, greedy / peerGreedy, 1.5),
    { name: "Its greedy tokens", measured: isSame ? "the same" : "others", target: "the same", isMet: isSame },
    {
      name: `generate, ${SAMPLES} samples at once`,
      measured: `${peerSampled.toFixed(1)} tokens/s; Trace Scope is ${(sampled / peerSampled).toFixed(2)} times`,
    },
  ];
}
