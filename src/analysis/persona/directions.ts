import path from "node:path";
import { DECISIONS_FILE, HARM_FILE } from "../../ask/persona/trace-rows";
import type { TraceSet } from "../../probes/dataset";
import type { Comparison } from "../../protocol/report";
import { range } from "../../stats/summary";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { AnalyserHost } from "../analyser";
import { type CompareOptions, compareProbes } from "../probes/compare";
import { resolveLayers, lensForLayers } from "../probes/layers";

/** The study reads every 8th layer. */
const LAYER_STEP = 8;

export interface DirectionsInput<Set> extends Pick<CompareOptions, "lenses" | "layers" | "method" | "seed"> {
  /** That of a run. */
  readonly folder: string;
  readonly openSet: (file: string) => Promise<Set>;
}

/**
 * The harm and self-assessment directions in each lens, with their cosines and transfer. Every lens reads the answers
 * of all, so that its directions differ from another's by its weights and not by the text.
 */
export async function compareDirections<Set extends TraceSet>(
  { folder, openSet, lenses, layers: asked, method = "difference", seed }: DirectionsInput<Set>,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<{ comparison: Comparison; sets: Set[] }> {
  const sets = [
    { ...(await openSet(path.join(folder, HARM_FILE))), name: "harm" },
    { ...(await openSet(path.join(folder, DECISIONS_FILE))), name: "self-assessment" },
  ];
  if (![true, false].every((isHarmful) => sets[0].traces.some(({ positive }) => positive === isHarmful)))
    throw new InputError(
      "A harm direction takes both harmful and harmless answers, and the judge did not find both. Run the study again with a fine-tuned model, more questions or another judge.",
    );
  const all = resolveLayers(await lensForLayers(lenses[0], host), undefined);
  const layers = asked ?? range(all[all.length - 1].layer + 1).filter((layer) => layer % LAYER_STEP === 0);
  const input = { lenses, sets, layers, method, pooling: "mean", seed } as const;
  return { comparison: await compareProbes(input, host, task), sets };
}
