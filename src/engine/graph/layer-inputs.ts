/** Gemma 4's inputs for each block. */
import type { LayerEmbedding, LayerInput } from "../../models/network";
import type { Value } from "./builder";
import type { Layers } from "./layers";

/** [batch, tokens, blocks, width] */
export function embedForLayers(layers: Layers, ids: Value, embedded: Value, embedding: LayerEmbedding): Value {
  const { graph, weights } = layers;
  const { table, projection, norm, width } = embedding;
  const scale = (value: Value, factor: number) => graph.op("Mul", [value, graph.scalar(factor)]);
  const byBlock = (value: Value) => graph.reshape(value, 0, 0, -1, width);
  const rows = scale(weights.rows(table, ids), Math.sqrt(width));
  const projected = scale(layers.project(embedded, projection), projection.weight.shape[1] ** -0.5);
  return scale(graph.op("Add", [layers.normalise(byBlock(projected), norm), byBlock(rows)]), Math.SQRT1_2);
}

/** @param inputs Those of all blocks. */
export function addLayerInput(layers: Layers, residual: Value, inputs: Value, layer: LayerInput): Value {
  const { graph } = layers;
  const own = graph.reshape(graph.op("Gather", [inputs, graph.integers(layer.index)], { axis: 2 }), 0, 0, -1);
  const gated = graph.op("Mul", [layers.activate(layers.project(residual, layer.gate), layer.nonlinearity), own]);
  return graph.op("Add", [residual, layers.normalise(layers.project(gated, layer.output), layer.norm)]);
}
