import { Engine, type EngineOptions } from "../engine/engine";
import type { Chunk, FeatureRows } from "../engine/messages";
import type { Lens } from "../lenses/lens";
import { sum } from "../stats/summary";
import type { ActivationSource } from "./source";

/** A wide SAE's dense features are held for a run's tokens, and whatever is on screen waits for the run. */
const TOKENS_IN_A_RUN = 1024;

/** Adds the lens's features to a source that gives only activations. The SAE runs in an engine of its own, on the best device. */
export function withSae(source: ActivationSource, { sae, hook }: Lens, options: EngineOptions): ActivationSource {
  if (!sae) return source;
  const engine = Engine.forSae(sae, hook, options);
  const { kind, precision, identity, context } = source;
  return {
    kind,
    precision,
    identity,
    context,
    start: async () => (await Promise.all([source.start(), engine.start()]))[0],
    async read(request) {
      const chunk = await source.read(request);
      return { ...chunk, features: await encodeFeatures(engine, chunk, hook, request.signal) };
    },
    dispose() {
      source.dispose();
      engine.dispose();
    },
  };
}

/** @param engine That of the SAE alone. */
export async function encodeFeatures(
  engine: Engine,
  { tokens, activations: [all] }: Chunk,
  { width }: Lens["hook"],
  signal?: AbortSignal,
): Promise<FeatureRows> {
  const parts: FeatureRows[] = [];
  for (let done = 0; done < tokens; done += parts[parts.length - 1].squaredErrors.length) {
    signal?.throwIfAborted();
    parts.push(await engine.encode(all.subarray(done * width), TOKENS_IN_A_RUN));
  }
  return joinFeatureRows(parts);
}

function joinFeatureRows(parts: readonly FeatureRows[]): FeatureRows {
  const [tokens, firing] = [
    sum(parts.map((part) => part.squaredErrors.length)),
    sum(parts.map((part) => part.values.length)),
  ];
  const whole = {
    offsets: new Uint32Array(tokens + 1),
    indices: new Uint32Array(firing),
    values: new Float32Array(firing),
    squaredErrors: new Float32Array(tokens),
  };
  let token = 0;
  for (const { offsets, indices, values, squaredErrors } of parts) {
    const at = whole.offsets[token];
    whole.offsets.set(
      offsets.map((offset) => at + offset),
      token,
    );
    whole.indices.set(indices, at);
    whole.values.set(values, at);
    whole.squaredErrors.set(squaredErrors, token);
    token += squaredErrors.length;
  }
  return whole;
}
