import type { Linear, Nonlinearity, Norm } from "../../models/network";
import { Arithmetic } from "./arithmetic";
import type { GraphBuilder, Value } from "./builder";
import type { Weights } from "./weights";

const NONLINEARITIES: Record<Nonlinearity, (graph: GraphBuilder, input: Value) => Value> = {
  silu: (graph, input) => graph.op("Mul", [input, graph.op("Sigmoid", [input])]),
  gelu: (graph, input) => graph.op("Gelu", [input]),
  "gelu-tanh": (graph, input) => graph.op("Gelu", [input], { approximate: "tanh" }),
  relu: (graph, input) => graph.op("Relu", [input]),
};

/** The small layers that a block's parts are built of. */
export class Layers {
  readonly arithmetic: Arithmetic;

  constructor(
    readonly graph: GraphBuilder,
    readonly weights: Weights,
  ) {
    this.arithmetic = new Arithmetic(graph, weights.backend);
  }

  /** The outputs of several layers, side by side. Matrices that are converted once are also joined once, into one product. */
  linear(input: Value, ...layers: Linear[]): Value {
    const { graph, arithmetic, weights } = this;
    const biases = layers.flatMap((layer) => weights.bias(layer) ?? []);
    if (layers.length > 1 && (!weights.areConverted || biases.length % layers.length > 0)) {
      return graph.join(layers.map((layer) => this.linear(input, layer)));
    }
    const matrices = layers.map((layer) => weights.matrix(layer, input, arithmetic.matrixType));
    const product = arithmetic.multiply(input, graph.join(matrices, 0));
    return biases.length > 0 ? graph.op("Add", [product, arithmetic.narrow(graph.join(biases))]) : product;
  }

  /** As `linear`, from fp32 to fp32. */
  project(input: Value, ...layers: Linear[]): Value {
    return this.arithmetic.widen(this.linear(this.arithmetic.narrow(input), ...layers));
  }

  activate(input: Value, nonlinearity: Nonlinearity): Value {
    return NONLINEARITIES[nonlinearity](this.graph, input);
  }

  /** Over the last axis. */
  normalise(input: Value, norm: Norm | undefined): Value {
    if (!norm) return input;
    const { graph, weights } = this;
    const weight = weights.vector(norm.weight);
    const gain = norm.kind === "gemma" ? graph.op("Add", [weight, graph.scalar(1)]) : weight;
    const operator = norm.kind === "layer" ? "LayerNormalization" : "SimplifiedLayerNormalization";
    return graph.op(operator, [input, gain, ...(norm.bias ? [weights.vector(norm.bias)] : [])], {
      axis: -1,
      epsilon: { float: norm.epsilon },
    });
  }

  /** RMS normalisation with no weight: the last axis, of this width, gets the root mean square `size`. */
  rescale(input: Value, width: number, epsilon: number, size = 1): Value {
    const { graph } = this;
    const gain = graph.op("Expand", [graph.scalar(size), graph.integers(width)]);
    return graph.op("SimplifiedLayerNormalization", [input, gain], { axis: -1, epsilon: { float: epsilon } });
  }
}
