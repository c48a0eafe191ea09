import type { Linear, Nonlinearity, Norm } from "../../models/network";
import { Arithmetic } from "./arithmetic";
import type { GraphBuilder, Value } from "./builder";
import { Int8Products } from "./int8";
import { convertedName } from "./names";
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
  private readonly int8: Int8Products;

  constructor(
    readonly graph: GraphBuilder,
    readonly weights: Weights,
  ) {
    this.arithmetic = new Arithmetic(graph, weights.backend);
    this.int8 = new Int8Products(graph);
  }

  /** The outputs of several layers, side by side. Matrices that are converted once are also joined once, into one product. */
  linear(input: Value, ...layers: Linear[]): Value {
    const { graph, arithmetic, weights } = this;
    const biases = layers.flatMap((layer) => weights.bias(layer) ?? []);
    const areJoined = weights.areConverted || weights.plan.matrices || weights.plan.convertsTo;
    if (layers.length > 1 && (!areJoined || biases.length % layers.length > 0)) {
      return graph.join(layers.map((layer) => this.linear(input, layer)));
    }
    const product = this.multiply(input, layers);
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

  private multiply(input: Value, layers: readonly Linear[]): Value {
    const { graph, arithmetic, weights, int8 } = this;
    const [{ weight }] = layers;
    const cached = weights.plan.matrices?.[weight.name];
    if (cached)
      return "values" in cached ? int8.multiply(input, cached) : graph.op("MatMul", [input, graph.stored(cached)]);
    const matrices = layers.map((layer) => weights.matrix(layer, input, arithmetic.matrixType));
    const matrix = graph.join(matrices, 0);
    const { convertsTo } = weights.plan;
    if (convertsTo === "fast") int8.outputQuantised(weight.name, input, matrix, weight.shape[1]);
    if (convertsTo === "exact") graph.output(convertedName(weight.name, "values"), graph.transpose(matrix, 1, 0));
    return arithmetic.multiply(input, matrix);
  }
}
