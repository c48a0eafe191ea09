import { FINAL_NORM, FIRST_INPUT, type Hook, hookName, type Site, TOKEN_EMBEDDING } from "../../models/hook";
import type { Attention, Head, Linear, Mlp, Network, Nonlinearity, Norm } from "../../models/network";
import { Arithmetic } from "./arithmetic";
import { attend, type Projected } from "./attention";
import type { GraphBuilder, Value } from "./builder";
import { INPUT } from "./names";
import type { Weights } from "./weights";

const NONLINEARITIES: Record<Nonlinearity, (graph: GraphBuilder, input: Value) => Value> = {
  silu: (graph, input) => graph.op("Mul", [input, graph.op("Sigmoid", [input])]),
  gelu: (graph, input) => graph.op("Gelu", [input]),
  "gelu-tanh": (graph, input) => graph.op("Gelu", [input], { approximate: "tanh" }),
  relu: (graph, input) => graph.op("Relu", [input]),
};

/** Adds a network's layers to a graph. Activations are [batch, tokens, width]. */
export class Transformer {
  /** The value at each hook that has been built, by the hook's name. */
  readonly taps = new Map<string, Value>();
  private readonly arithmetic: Arithmetic;

  /** @param steered The hook at which an input is added to the activations. */
  constructor(
    private readonly graph: GraphBuilder,
    private readonly weights: Weights,
    private readonly network: Network,
    private readonly steered?: Hook,
  ) {
    this.arithmetic = new Arithmetic(graph, weights.backend);
  }

  embed(): Value {
    const { graph, weights } = this;
    const { embedding, embeddingScale, positions } = this.network;
    const lookUp = (table: typeof embedding, input: string) =>
      weights.rows(table, graph.input(input, "int32", ["batch", "tokens"]));
    const rows = lookUp(embedding, INPUT.ids);
    const tokens = this.tap(
      TOKEN_EMBEDDING,
      embeddingScale ? graph.op("Mul", [rows, graph.scalar(embeddingScale)]) : rows,
    );
    return this.tap(FIRST_INPUT, positions ? graph.op("Add", [tokens, lookUp(positions, INPUT.positions)]) : tokens);
  }

  block(index: number, input: Value): Value {
    const { graph, arithmetic, weights } = this;
    const { attentionNorm, attention, attentionOutputNorm, mlpNorm, mlp, mlpOutputNorm, isParallel } =
      this.network.blocks[index];
    const tap = (site: Site, value: Value) => this.tap(hookName(index, site), value);

    const projected = this.project(arithmetic.narrow(this.normalise(input, attentionNorm)), attention);
    const mixed = attend({ graph, arithmetic, backend: weights.backend, attention, block: index }, projected);
    const bareAttention = this.linear(arithmetic.narrow(tap("attentionMix", mixed)), attention.output);
    const attended = tap(
      "attentionOutput",
      this.normalise(tap("bareAttention", arithmetic.widen(bareAttention)), attentionOutputNorm),
    );
    const middle = tap("middle", graph.op("Add", [input, attended]));

    const mlpInput = tap("mlpInput", this.normalise(isParallel ? input : middle, mlpNorm));
    const bareMlp = arithmetic.widen(this.feedForward(arithmetic.narrow(mlpInput), mlp));
    const added = tap("mlpOutput", this.normalise(tap("bareMlp", bareMlp), mlpOutputNorm));
    return tap("output", graph.op("Add", [middle, added]));
  }

  finish(residual: Value): Value {
    return this.tap(FINAL_NORM, this.normalise(residual, this.network.finalNorm));
  }

  /** [1, rows, vocabulary] */
  logits(rows: Value, { unembedding, softCap }: Head): Value {
    const { graph, arithmetic, weights } = this;
    const narrowed = arithmetic.narrow(rows);
    const products = weights
      .inParts(unembedding)
      .map((part) => arithmetic.multiply(narrowed, part.matrix({ weight: unembedding }, rows, arithmetic.matrixType)));
    const [product, bias] = [arithmetic.widen(graph.join(products)), weights.bias({ weight: unembedding })];
    const logits = bias ? graph.op("Add", [product, bias]) : product;
    if (!softCap) return logits;
    const cap = graph.scalar(softCap);
    return graph.op("Mul", [graph.op("Tanh", [graph.op("Div", [logits, cap])]), cap]);
  }

  private tap(name: string, value: Value): Value {
    const { graph, steered } = this;
    this.taps.set(name, value);
    if (name !== steered?.name) return value;
    return graph.op("Add", [value, graph.input(INPUT.steering, "float32", ["batch", 1, steered.width])]);
  }

  private project(input: Value, attention: Attention): Projected {
    const { graph } = this;
    const { heads, keyValueHeads, headDim, queryNorm, keyNorm, isInterleaved } = attention;
    const packed = this.linear(input, ...attention.projections);
    const wide = this.arithmetic.widen(packed);
    const [query, key, value] = isInterleaved
      ? graph.split(graph.reshape(wide, 0, 0, heads, -1), headDim, headDim, headDim)
      : graph
          .split(wide, ...[heads, keyValueHeads, keyValueHeads].map((count) => count * headDim))
          .map((part) => graph.reshape(part, 0, 0, -1, headDim));
    return {
      heads: [this.normalise(query, queryNorm), this.normalise(key, keyNorm), value],
      packed: isInterleaved || queryNorm ? undefined : packed,
    };
  }

  private feedForward(input: Value, { gate, up, down, nonlinearity }: Mlp): Value {
    const bent = NONLINEARITIES[nonlinearity](this.graph, this.linear(input, gate ?? up));
    return this.linear(gate ? this.graph.op("Mul", [bent, this.linear(input, up)]) : bent, down);
  }

  /** The outputs of several layers, side by side. Matrices that are converted once are also joined once, into one product. */
  private linear(input: Value, ...layers: Linear[]): Value {
    const { graph, arithmetic, weights } = this;
    const biases = layers.flatMap((layer) => weights.bias(layer) ?? []);
    if (layers.length > 1 && (!weights.areConverted || biases.length % layers.length > 0)) {
      return graph.join(layers.map((layer) => this.linear(input, layer)));
    }
    const matrices = layers.map((layer) => weights.matrix(layer, input, arithmetic.matrixType));
    const product = arithmetic.multiply(input, graph.join(matrices, 0));
    return biases.length > 0 ? graph.op("Add", [product, arithmetic.narrow(graph.join(biases))]) : product;
  }

  private normalise(input: Value, norm: Norm | undefined): Value {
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
}
