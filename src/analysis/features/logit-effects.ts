/** The tokens that a feature promotes and suppresses: its direction, put straight through the model's output head. */
import type { Lens } from "../../lenses/lens";
import { loadWeights } from "../../models/checkpoint";
import { openCheckpoint } from "../../models/model";
import { FINAL_NORM, writesToResidual } from "../../models/hook";
import type { Norm } from "../../models/network";
import { readRows } from "../../probes/explain/decoder-rows";
import type { LogitEffects, WeighedToken } from "../../protocol/features";
import { sum } from "../../stats/summary";
import { computeNorm } from "../../stats/vector";
import type { DownloadHost } from "../../store/hub/repository";
import type { TaskContext } from "../../store/progress";
import { openRepository } from "../../store/repository";
import type { RowValue } from "../../store/tensors/products";
import type { StoredTensor } from "../../store/tensors/tensor";
import { runJob } from "../jobs/run-job";
import { readFeatureDirection } from "./profile";

export interface OutputHead {
  /** [vocabulary, width] */
  readonly unembedding: StoredTensor;
  /** Absent where the hook lies after it. */
  readonly norm?: { readonly kind: Norm["kind"]; readonly weight: StoredTensor };
}

const LISTED = 10;
/** A vocabulary is often padded with rows that no token has, so more rows are taken than are listed. */
const CANDIDATES = 500;

/** A lens ends at its hook, so the head may lie in a shard that has still to be downloaded. */
export async function loadOutputHead(
  { model, weights, hook }: Lens,
  host: DownloadHost,
): Promise<OutputHead | undefined> {
  if (!weights) return undefined;
  if (hook.name !== FINAL_NORM && !writesToResidual(hook)) return undefined;
  const checkpoint = await openCheckpoint(openRepository(model.name, host));
  const { head, finalNorm } = checkpoint.network;
  if (!head || !finalNorm) return undefined;
  const { tensors } = await loadWeights(checkpoint, { ...checkpoint.network, blocks: [] });
  const norm = hook.name === FINAL_NORM ? undefined : { kind: finalNorm.kind, weight: tensors[finalNorm.weight.name] };
  return { unembedding: tensors[head.unembedding.name], norm };
}

export async function computeLogitEffects(
  lens: Lens,
  head: OutputHead | undefined,
  feature: number,
  task?: TaskContext,
): Promise<LogitEffects> {
  const direction = await readFeatureDirection(lens, feature);
  if (!lens.weights)
    return { note: "Its effect on the logits needs the model's weights. Read the model locally to see it." };
  if (!head)
    return {
      note: `The activation at ${lens.hook.name} is not added to the residual stream as it is, so it has no direct effect on the logits.`,
    };
  const length = computeNorm(direction);
  if (length === 0) return { note: "The feature's direction is zero, so it has no effect on the logits." };
  const vector = await throughNorm(
    direction.map((value) => value / length),
    head.norm,
  );
  const [{ highest, lowest }, tokenizer] = await Promise.all([
    runJob("extremeRows", { matrix: head.unembedding, vector, count: CANDIDATES }, task),
    lens.tokenizer(),
  ]);
  async function getTokens(rows: readonly RowValue[]): Promise<WeighedToken[]> {
    const tokens: WeighedToken[] = [];
    for (const { row: id, value: logit } of rows) {
      const token = (await tokenizer.decode([id]))?.text;
      if (token !== undefined && tokens.push({ token, id, logit }) === LISTED) break;
    }
    return tokens;
  }
  const note =
    "What the feature's unit direction adds to each logit, minus the mean over all tokens. Later blocks are left out" +
    (lens.adapters.length > 0 ? ", and so is any change that the adapters make to the output head." : ".");
  return { promoted: await getTokens(highest), suppressed: await getTokens(lowest), note };
}

/** The part of a norm that is linear. It also divides by the norm of the residual stream, which changes no token's rank. */
async function throughNorm(direction: Float64Array, norm: OutputHead["norm"]): Promise<Float64Array> {
  if (!norm) return direction;
  const [gains] = await readRows(norm.weight, [0]);
  const mean = norm.kind === "layer" ? sum(direction) / direction.length : 0;
  return direction.map((value, at) => (value - mean) * (norm.kind === "gemma" ? 1 + gains[at] : gains[at]));
}
