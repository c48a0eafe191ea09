import { FINAL_NORM, FIRST_INPUT, type Hook, hookName, type Site, TOKEN_EMBEDDING } from "../../models/hook";
import {
  type Attention,
  type Block,
  type Head,
  isLinear,
  listAttentions,
  type Mlp,
  type Network,
} from "../../models/network";
import { attend } from "./attention";
import type { GraphBuilder, Value } from "./builder";
import { Carried } from "./carried";
import { addLayerInput, embedForLayers } from "./layer-inputs";
import { Layers } from "./layers";
import { attendLinearly } from "./linear-attention";
import { CACHE_PARTS, INPUT, LAYER_INPUTS, sharedName, steeringName } from "./names";
import { projectHeads } from "./projections";
import type { Weights } from "./weights";

/** Adds a network's layers to a graph. Activations are [batch, tokens, width]. */
export class Transformer {
  /** The value at each hook that has been built, by the hook's name. */
  readonly taps = new Map<string, Value>();
  readonly carried: Carried;
  private readonly layers: Layers;

  /** @param steered The hooks at which an input is added to the activations. */
  constructor(
    private readonly graph: GraphBuilder,
    private readonly weights: Weights,
    private readonly network: Network,
    private readonly steered: readonly Hook[] = [],
  ) {
    this.layers = new Layers(graph, weights);
    this.carried = new Carried(graph);
  }

  embed(): Value {
    const { graph, weights } = this;
    const { embedding, embeddingScale, positions, layerEmbedding } = this.network;
    const [ids, places] = [INPUT.ids, INPUT.positions].map((name) => graph.input(name, "int32", ["batch", "tokens"]));
    const rows = weights.rows(embedding, ids);
    const tokens = this.tap(
      TOKEN_EMBEDDING,
      embeddingScale ? graph.op("Mul", [rows, graph.scalar(embeddingScale)]) : rows,
    );
    if (layerEmbedding) this.carried.keep(LAYER_INPUTS, embedForLayers(this.layers, ids, tokens, layerEmbedding));
    return this.tap(FIRST_INPUT, positions ? graph.op("Add", [tokens, weights.rows(positions, places)]) : tokens);
  }

  block(index: number, input: Value): Value {
    const { graph, layers } = this;
    const block = this.network.blocks[index];
    const { attentionNorm, attention, attentionOutputNorm, mlpNorm, mlp, mlpOutputNorm, isParallel } = block;
    const tap = (site: Site, value: Value) => this.tap(hookName(index, site), value);

    const attentionInput = layers.normalise(input, attentionNorm);
    const mixed = isLinear(attention)
      ? attendLinearly(layers, attentionInput, attention, index)
      : this.attend(attentionInput, attention, index);
    const bareAttention = tap("bareAttention", layers.project(tap("attentionMix", mixed), attention.output));
    const attended = tap("attentionOutput", layers.normalise(bareAttention, attentionOutputNorm));
    const middle = tap("middle", graph.op("Add", [input, attended]));

    const mlpInput = tap("mlpInput", layers.normalise(isParallel ? input : middle, mlpNorm));
    const added = tap("mlpOutput", layers.normalise(tap("bareMlp", this.feedForward(mlpInput, mlp)), mlpOutputNorm));
    return tap("output", this.finishBlock(graph.op("Add", [middle, added]), block));
  }

  finish(residual: Value): Value {
    return this.tap(FINAL_NORM, this.layers.normalise(residual, this.network.finalNorm));
  }

  /** [1, rows, vocabulary] */
  logits(rows: Value, { unembedding, softCap }: Head): Value {
    const { graph, weights } = this;
    const { arithmetic } = this.layers;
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
    const { graph } = this;
    const steered = this.steered.find((hook) => hook.name === name);
    this.taps.set(name, value);
    if (!steered) return value;
    return graph.op("Add", [value, graph.input(steeringName(steered), "float32", ["batch", 1, steered.width])]);
  }

  private attend(input: Value, attention: Attention, block: number): Value {
    const { graph, layers, carried } = this;
    const { kvBlock, keyValueHeads, headDim } = attention;
    const shared =
      kvBlock === undefined
        ? undefined
        : CACHE_PARTS.map((part) => carried.take(sharedName(kvBlock, part), keyValueHeads, headDim));
    const projected = projectHeads(layers, input, attention, shared);
    if (listAttentions(this.network).some((later) => later.kvBlock === block))
      CACHE_PARTS.forEach((part, index) => carried.keep(sharedName(block, part), projected.heads[index + 1]));
    return attend({ graph, arithmetic: layers.arithmetic, backend: this.weights.backend, attention, block }, projected);
  }

  private feedForward(wide: Value, { gate, up, down, nonlinearity }: Mlp): Value {
    const { graph, layers } = this;
    const input = layers.arithmetic.narrow(wide);
    const bent = layers.activate(layers.linear(input, gate ?? up), nonlinearity);
    return layers.arithmetic.widen(
      layers.linear(gate ? graph.op("Mul", [bent, layers.linear(input, up)]) : bent, down),
    );
  }

  private finishBlock(residual: Value, { layerInput, outputScale }: Block): Value {
    const { layerEmbedding } = this.network;
    let output = residual;
    if (layerInput && layerEmbedding) {
      const { table, width } = layerEmbedding;
      const inputs = this.carried.take(LAYER_INPUTS, table.shape[1] / width, width);
      output = addLayerInput(this.layers, residual, inputs, layerInput);
    }
    return outputScale ? this.graph.op("Mul", [output, this.weights.vector(outputScale)]) : output;
  }
}
