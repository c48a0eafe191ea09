import { readFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratchFolder, writeFile } from "./files";

/**
 * In each engine that the test starts from here on, the model's passes are counted, memory can be made scarce, and the
 * CPU stands in for whichever device is asked for. All of the product's own code runs as it is.
 */
export function useRuntime() {
  const folder = scratchFolder();
  vi.stubEnv("NODE_OPTIONS", `--require ${JSON.stringify(path.join(__dirname, "runtime-preload.cjs"))}`);
  vi.stubEnv("RUNTIME_FOLDER", folder);
  vi.stubEnv("TRACESCOPE_CACHE", scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  const runtime = {
    /** A pass over more tokens than this runs out of memory. */
    setRoom: (tokens) => writeFile("room", String(tokens), folder),
    /** What some work costs: the passes of the model, and the tokens in them, padding included. */
    async measure(work) {
      const file = writeFile("passes", "", folder);
      await work();
      const passes = readFileSync(file, "utf8").split("\n").filter(Boolean).map(Number);
      return { passes: passes.length, tokens: passes.reduce((sum, tokens) => sum + tokens, 0) };
    },
  };
  runtime.setRoom(Infinity);
  return runtime;
}
