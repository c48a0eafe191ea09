/** The process in which the readers run, so that one which hangs or fills the memory takes nothing else with it. */
import { InputError } from "../../src/store/errors";
import type { Caps, TrialInput, Outcome, Reply } from "./cage";
import { READERS } from "./readers";

async function runTrial({ reader, file }: TrialInput): Promise<Outcome> {
  try {
    return await READERS[reader](file);
  } catch (error) {
    if (error instanceof InputError) return { facts: [], complaints: [error.message] };
    return { fault: `crash: ${error instanceof Error ? String(error.stack) : String(error)}` };
  }
}

function usedSoFar(): Caps {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, bytes: 1024 * maxRSS };
}

async function answer(input: TrialInput): Promise<void> {
  process.send?.({ outcome: await runTrial(input), used: usedSoFar() } satisfies Reply);
}

process.on("message", (input: TrialInput) => void answer(input));
process.on("disconnect", () => process.exit());
process.send?.(usedSoFar());
