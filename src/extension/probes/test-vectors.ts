import path from "node:path";
import type { TestVectorsInput } from "../../operations/test-vectors/spec";
import { askWhereToSave } from "../dialogs/files";
import { askForProbePath } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";

export const writingTestVectors: Behaviour<TestVectorsInput> = {
  async start(services) {
    const probe = await askForProbePath(services, "Write a Probe's Test Vectors");
    const out = probe && (await askWhereToSave([path.basename(probe, ".probe.json"), "vectors"], "safetensors"));
    return out ? { probe, out } : undefined;
  },
};
