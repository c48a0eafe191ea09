import type { Lens } from "../lenses/lens";
import type { Hook } from "../models/hook";
import type { Sae } from "../sae/sae";
import { readText } from "../store/files";
import { installPath } from "../store/paths";
import type { Plan } from "./messages";
import { buildEnginePlan, buildSaePlan } from "./plan";

const MOST_PASSAGE_TOKENS = 512;

/** A plan, with the keys by which the self-check and the pool know it. */
export interface Workload {
  readonly plan: Plan;
  readonly fingerprint: string;
  /** The same for plans that can be merged. */
  readonly origin: string;
  /** The tokens of one of the model-written passages in `media/passages`. */
  readonly readPassage: (name: "calibration" | "self-check") => Promise<Int32Array>;
}

export function describeLensWorkload(lens: Lens): Workload {
  const origin = JSON.stringify([lens.weights?.origin, lens.adapters.map(({ fingerprint }) => fingerprint)]);
  return {
    plan: buildEnginePlan(lens),
    fingerprint: lens.fingerprint,
    origin,
    readPassage: (name) => readPassage(lens, name),
  };
}

async function readPassage(lens: Lens, name: string): Promise<Int32Array> {
  const [tokenizer, text] = await Promise.all([
    lens.tokenizer(),
    readText(installPath("media", "passages", `${name}.txt`)),
  ]);
  const { before } = await tokenizer.frame();
  const { tokens } = await tokenizer.encode([
    { text: before, origin: "frame" },
    { text, origin: "trace" },
  ]);
  return Int32Array.from(tokens.slice(0, Math.min(MOST_PASSAGE_TOKENS, lens.model.context)), ({ id }) => id);
}

export function describeSaeWorkload({ network, fingerprint: files }: Sae, hook: Hook): Workload {
  const fingerprint = JSON.stringify([files, network.transforms, "k" in network.activation && network.activation.k]);
  return {
    plan: buildSaePlan(network, hook),
    fingerprint,
    origin: fingerprint,
    readPassage: () => Promise.resolve(new Int32Array()),
  };
}
