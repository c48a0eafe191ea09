import { Analyser, type AnalyserOptions } from "../src/analysis/analyser";
import { showProgress } from "../src/cli/terminal";
import { BUNDLED } from "../src/lenses/bundled";

/** A script shows its progress in the terminal, and agrees to every download and replacement. */
export const TASK = { onProgress: showProgress, approve: () => Promise.resolve() };

/** The bundled lens is named by its SAE, so that it opens without the probes that may be in the making. */
export const BUNDLED_PARTS: AnalyserOptions = { sae: BUNDLED };

export async function withLens(options: AnalyserOptions, use: (analyser: Analyser) => Promise<void>): Promise<void> {
  const analyser = await Analyser.open(options, TASK);
  try {
    await use(analyser);
  } finally {
    analyser.dispose();
  }
}
