/** What each source cannot do. It is refused before any work, with the next step. */
import type { LensOutline } from "../lenses/lens";
import { hookName } from "../models/hook";
import { capitalise } from "../protocol/wording";
import { InputError } from "../store/errors";

export const SOURCE_NAMES = {
  local: "the local engine",
  vllm: "a vLLM server",
  dump: "a dump",
  "pooled dump": "a pooled dump",
};
export type SourceKind = keyof typeof SOURCE_NAMES;

/** Each is a phrase that follows "cannot" in a message. */
const CAPABILITIES = {
  "any hook": "be read anywhere but at a block's output",
  transcoders: "feed a transcoder, which reads one hook and rebuilds another",
  "stacked adapters": "apply more than one adapter",
  "fast precision": "be asked for another precision",
  "new text": "read or write a text that it does not hold",
  "each token": "give each token's activations or features",
  predictions: "give the model's predictions",
  "logit lens": "give a logit lens, which needs the model's head",
  "model comparison": "compare two models, which needs each one's whole distribution over the next token",
};
export type Capability = keyof typeof CAPABILITIES;

const USE_THE_TEXTS = "Open the file that it was made from, and read that with the model.";
const OF_DUMPS = {
  transcoders: USE_THE_TEXTS,
  "new text": USE_THE_TEXTS,
  predictions: USE_THE_TEXTS,
  "logit lens": USE_THE_TEXTS,
  "model comparison": USE_THE_TEXTS,
};

/** With each, the next step. A source can do all that is not listed. */
const REFUSALS: Record<SourceKind, Partial<Record<Capability, string>>> = {
  local: {},
  dump: OF_DUMPS,
  "pooled dump": {
    ...OF_DUMPS,
    "each token": "It can train, evaluate and score. For the rest, export again with --pooling none.",
  },
  vllm: {
    "any hook": "Use a hook such as blocks.15.hook_resid_post, or read the model locally.",
    transcoders: "Use an SAE of the residual stream, or read the model locally.",
    "stacked adapters": "Merge them into one, and serve that.",
    "fast precision": 'Choose the precision "exact": the server\'s own --dtype decides.',
    "logit lens": "Read the model locally.",
    "model comparison": "Read both models locally.",
  },
};

/** Undefined where the source can do it. */
export function describeRefusal(kind: SourceKind, capability: Capability): string | undefined {
  const [name, next] = [SOURCE_NAMES[kind], REFUSALS[kind][capability]];
  return next && `${capitalise(name)} cannot ${CAPABILITIES[capability]}. ${next}`;
}

export function requireCapability(kind: SourceKind, capability: Capability): void {
  const refusal = describeRefusal(kind, capability);
  if (refusal) throw new InputError(refusal);
}

/** Refuses a lens whose hooks the source cannot give. */
export function checkLensSuits(kind: SourceKind, { hook, otherHooks, saeInput }: LensOutline): void {
  if (saeInput.name !== hook.name) requireCapability(kind, "transcoders");
  if ([hook, ...otherHooks].some(({ name, blocks }) => name !== hookName(blocks - 1, "output")))
    requireCapability(kind, "any hook");
}
