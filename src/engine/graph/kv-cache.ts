/**
 * How the KV cache enters and leaves a graph. Kernels take it as [batch, key-value heads, tokens, head].
 * - On the device it stays in that shape. The graph picks the sequences and tokens that still hold, and gives back all.
 * - On the host it is [tokens, batch × key-value heads, head], so that it is cut short or added to without a copy.
 *   Only the new rows come back, as onnxruntime-node copies every output.
 */
import { keepsKvCache } from "../devices";
import type { AttentionSite } from "./attention-site";
import type { Value } from "./builder";
import { CACHE_PARTS, INPUT, pastName, presentName } from "./names";

export function inputPast({ graph, backend, block, attention: { keyValueHeads, headDim } }: AttentionSite): Value[] {
  const length = graph.input(INPUT.pastLength, "int64", [1]);
  return CACHE_PARTS.map((part) => {
    // Given a name for the past's length, onnxruntime would take the fused kernel's present to be as long.
    if (keepsKvCache(backend.device)) {
      const held = graph.input(pastName(block, part), "float32", [null, keyValueHeads, null, headDim]);
      const chosen = graph.op("Gather", [held, graph.input(INPUT.pastSequences, "int32", ["batch"])]);
      return graph.slice(chosen, 2, graph.integers(0), length);
    }
    const rows = graph.input(pastName(block, part), "float32", [null, null, headDim]);
    // The sizes are spelled out, as none can be inferred from an empty past.
    const batch = graph.op("Shape", [graph.input(INPUT.lastPosition, "int32", ["batch"])]);
    const shape = graph.join([batch, graph.integers(keyValueHeads), length, graph.integers(headDim)]);
    return graph.op("Reshape", [graph.transpose(rows, 1, 0, 2), shape], { allowzero: 1 });
  });
}

export function outputPresent({ graph, backend, block }: AttentionSite, present: readonly Value[]): void {
  const newRows = (all: Value) =>
    graph.transpose(graph.slice(all, 2, graph.input(INPUT.pastLength, "int64", [1])), 2, 0, 1, 3);
  CACHE_PARTS.forEach((part, index) =>
    graph.output(presentName(block, part), keepsKvCache(backend.device) ? present[index] : newRows(present[index])),
  );
}
