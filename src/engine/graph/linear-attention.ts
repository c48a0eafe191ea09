/** Gated DeltaNet, in fp32 at any precision: an error in its state would carry on to every later token. */
import type { LinearAttention } from "../../models/network";
import { range } from "../../stats/summary";
import type { Value } from "./builder";
import type { Layers } from "./layers";
import { INPUT, pastName, presentName, STATE_PARTS, type StatePart } from "./names";

/** Added to a query's or key's squared length. */
const LENGTH_EPSILON = 1e-6;

/** For one sequence: the convolution's last inputs, and each head's matrix. */
export function getStateShapes({ convolution, heads, keyDim, headDim }: LinearAttention): Record<StatePart, number[]> {
  const [channels, , tokens] = convolution.shape;
  return { convolution: [channels, tokens - 1], recurrence: [heads, keyDim, headDim] };
}

/** [batch, tokens, heads × head]. The state before the tokens is an input, and that after them an output. */
export function attendLinearly(layers: Layers, input: Value, attention: LinearAttention, block: number): Value {
  const { graph, weights } = layers;
  const { heads, headDim, keyHeads, keyDim } = attention;
  const [recent, state] = STATE_PARTS.map((part) =>
    graph.op("Gather", [
      graph.input(pastName(block, part), "float32", [null, ...getStateShapes(attention)[part]]),
      graph.input(INPUT.pastSequences, "int32", ["batch"]),
    ]),
  );
  const [mixed, gates, strengths, steps] = graph.split(
    layers.project(input, ...attention.projections),
    ...attention.projections.map(({ weight }) => weight.shape[0]),
  );

  const [convolved, nextRecent] = graph.multiOp(
    "CausalConvWithState",
    [graph.transpose(mixed, 0, 2, 1), weights.vector(attention.convolution), "", recent],
    2,
  );
  const activated = layers.activate(graph.transpose(convolved, 0, 2, 1), attention.nonlinearity);
  const [queries, keys, values] = graph.split(activated, keyHeads * keyDim, keyHeads * keyDim, heads * headDim);

  const owners = graph.integers(...range(heads).map((head) => Math.floor((head * keyHeads) / heads)));
  const toUnitLength = (part: Value) => {
    const units = layers.rescale(
      graph.reshape(part, 0, 0, -1, keyDim),
      keyDim,
      LENGTH_EPSILON / keyDim,
      keyDim ** -0.5,
    );
    return graph.reshape(heads > keyHeads ? graph.op("Gather", [units, owners], { axis: 2 }) : units, 0, 0, -1);
  };
  const logDecays = graph.op("Mul", [
    graph.op("Softplus", [graph.op("Add", [steps, weights.vector(attention.stepBias)])]),
    graph.op("Neg", [graph.op("Exp", [weights.vector(attention.logDecayRate)])]),
  ]);
  const [read, nextState] = graph.multiOp(
    "LinearAttention",
    [toUnitLength(queries), toUnitLength(keys), values, state, logDecays, graph.op("Sigmoid", [strengths])],
    2,
    { q_num_heads: heads, kv_num_heads: heads, update_rule: "gated_delta", scale: { float: keyDim ** -0.5 } },
  );
  graph.output(presentName(block, "convolution"), nextRecent);
  graph.output(presentName(block, "recurrence"), nextState);

  const normalised = layers.normalise(graph.reshape(read, 0, 0, -1, headDim), attention.headNorm);
  return graph.op("Mul", [graph.reshape(normalised, 0, 0, -1), layers.activate(gates, "silu")]);
}
