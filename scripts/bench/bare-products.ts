import { InferenceSession, Tensor } from "onnxruntime-node";
import { GraphBuilder } from "../../src/engine/graph/builder";
import { weightCount } from "../../src/engine/plan";
import type { Plan } from "../../src/engine/messages";
import { listAttentions } from "../../src/models/network";
import { sum } from "../../src/stats/summary";
import { heldTensor, valueCount } from "../../src/store/tensors/tensor";
import { measureMilliseconds, median } from "./measure";

const [ROWS, INPUTS, OUTPUTS] = [512, 576, 3072];

/** The floating-point operations a second of one fp32 `MatMul`, on all cores. */
export async function timeBareProduct(): Promise<number> {
  const graph = new GraphBuilder();
  const matrix = graph.stored(heldTensor(new Float32Array(INPUTS * OUTPUTS).fill(1), [INPUTS, OUTPUTS]));
  const product = graph.op("MatMul", [graph.input("rows", "float32", [ROWS, INPUTS]), matrix]);
  // Copying all the rows out would be timed too.
  graph.output("first", graph.slice(product, 0, graph.integers(0), graph.integers(1)));
  const session = await InferenceSession.create(graph.serialize().bytes);
  const rows = new Tensor(new Float32Array(ROWS * INPUTS).fill(1), [ROWS, INPUTS]);
  const times: number[] = [];
  for (let run = 0; run < 200; run++) times.push(await measureMilliseconds(() => session.run({ rows })));
  await session.release();
  return (2000 * ROWS * INPUTS * OUTPUTS) / median(times);
}

/** The least that a token takes on average: the blocks' matrices, causal attention, and the SAE's encoder. */
export function countOperations({ network, readouts: [{ sae }] }: Plan, lengths: readonly number[]): number {
  const keys = sum(lengths.map((length) => (length * (length + 1)) / 2)) / sum(lengths);
  const attention = sum(listAttentions(network).map(({ heads, headDim }) => 2 * heads * headDim * keys));
  return 2 * (weightCount(network.blocks) + attention + (sae ? valueCount(sae.network.encoder.shape) : 0));
}
