import type { Lens } from "../../lenses/lens";
import { FeatureIndex } from "../../readings/feature-index";
import type { Sae } from "../../sae/sae";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { keyOfTurns } from "../../traces/index/entries";
import { lazyTraces, type Trace } from "../../traces/trace";
import type { Analyser } from "../analyser";
import { buildIndexEntry } from "./trace-peaks";

export function requireSae({ sae }: Lens): Sae {
  if (!sae) throw new InputError("This lens has no SAE, so it has no features. Choose a lens that has one.");
  return sae;
}

export function checkFeature(lens: Lens, feature: number): void {
  const { features } = requireSae(lens).network;
  if (!(Number.isInteger(feature) && feature >= 0 && feature < features))
    throw new InputError(`This lens has no feature ${feature}. Its features are 0 to ${features - 1}.`);
}

/** Adds what the cache has of the traces that an index lacks. No trace is read. */
export async function fillFromCache(analyser: Analyser, index: FeatureIndex, keyAt: (number: number) => number) {
  const { missing } = index;
  const entries = await analyser.indexCache.find(missing.map(keyAt));
  entries.forEach((entry, place) => entry && index.set(missing[place], entry));
}

/** Reads the traces that an index lacks. If that is cancelled, the index keeps those that were done. */
export async function completeIndex(
  analyser: Analyser,
  index: FeatureIndex,
  traceAt: (number: number) => Trace,
  task: TaskContext,
): Promise<void> {
  const { missing } = index;
  const traces = lazyTraces(missing.length, (place) => traceAt(missing[place]));
  let done = 0;
  for await (const outcome of analyser.analyseAll(traces, task, () => [])) {
    const number = missing[done++];
    if ("error" in outcome) {
      index.failures.set(number, outcome.error.message);
      continue;
    }
    const entry = buildIndexEntry(outcome.trace.turns, outcome.analysis);
    index.set(number, entry);
    // Its reading may have come from the cache, and then has left no entry there.
    await analyser.indexCache.add(entry);
  }
}

export async function indexFeatures(analyser: Analyser, traces: readonly Trace[], task: TaskContext = {}) {
  const index = new FeatureIndex(traces.length, requireSae(analyser.lens).network.features);
  await fillFromCache(analyser, index, (number) => keyOfTurns(traces[number].turns));
  await completeIndex(analyser, index, (number) => traces[number], task);
  return index;
}

/** Lets the tokens that each feature fires on in some traces describe it, where nothing better does. */
export function describeByTokens({ descriptions }: Lens, index: FeatureIndex, setName: string): void {
  descriptions.use("data", (feature) => {
    const text = index.getWords(feature).map(showToken).join(", ");
    return text ? { text, kind: "data", source: `tokens in ${setName}` } : undefined;
  });
}

function showToken(token: string): string {
  const word = token.trim();
  if (!word) return /[\r\n]/.test(token) ? "(line break)" : "(space)";
  return /^[\p{L}\p{N}]+$/u.test(word) ? word : `“${word}”`;
}
