import { defineConfig } from "vitest/config";

/** The mode is the files' suffix. `npm test` leaves out what needs a browser, a Vulkan driver, a C compiler, Python, llama.cpp, vLLM or large downloads. */
export default defineConfig(({ mode }) => ({
  test: {
    include: [`test/**/*.${mode}.ts`],
    setupFiles: ["test/support/setup.ts"],
    fileParallelism: mode === "test",
    maxWorkers: mode === "test" ? "100%" : 1,
    // These only end a hang. Speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 60_000 } },
  },
}));
