/** From a block's input to the queries, keys and values that attention takes. */
import type { Attention, Norm } from "../../models/network";
import type { Projected } from "./attention";
import type { Value } from "./builder";
import type { Layers } from "./layers";

/** @param shared The keys and values of another block, for one that has none of its own. */
export function projectHeads(layers: Layers, input: Value, attention: Attention, shared?: readonly Value[]): Projected {
  const { graph, arithmetic } = layers;
  const { heads, headDim, queryNorm, keyNorm, valueNormEpsilon, isInterleaved, isGated } = attention;
  const packed = layers.linear(arithmetic.narrow(input), ...attention.projections);
  const wide = arithmetic.widen(packed);
  if (isInterleaved) {
    const [query, key, value] = graph.split(graph.reshape(wide, 0, 0, heads, -1), headDim, headDim, headDim);
    return { heads: [query, key, value] };
  }

  const toHeads = (part: Value, norm?: Norm) =>
    norm && norm.weight.shape[0] > headDim
      ? graph.reshape(layers.normalise(part, norm), 0, 0, -1, headDim)
      : layers.normalise(graph.reshape(part, 0, 0, -1, headDim), norm);
  const keyWidth = attention.keyValueHeads * headDim;
  const [queries, keys, values = keys] = shared
    ? [wide]
    : graph.split(wide, heads * headDim * (isGated ? 2 : 1), ...(attention.areKeysValues ? [] : [keyWidth]), keyWidth);
  const [ungated, gates] = isGated ? graph.split(graph.reshape(queries, 0, 0, heads, -1), headDim, headDim) : [queries];
  const normaliseValues = (value: Value) =>
    valueNormEpsilon === undefined ? value : layers.rescale(value, headDim, valueNormEpsilon);
  const [key, value] = shared ?? [toHeads(keys, keyNorm), normaliseValues(toHeads(values))];
  return {
    heads: [toHeads(ungated, queryNorm), key, value],
    gates: isGated ? graph.reshape(gates, 0, 0, -1) : undefined,
    // Every architecture that does more to its heads than to rotate them also normalises its queries.
    packed: queryNorm ? undefined : packed,
  };
}
