import type { Backend, Plan } from "../messages";
import { buildAutoencoder } from "./autoencoder";
import { GraphBuilder, type OnnxModel } from "./builder";
import { activationsName, INPUT, OUTPUT } from "./names";
import { Transformer } from "./transformer";
import { Weights } from "./weights";

/** The models that a chunk passes through in turn: one, or where weights are streamed, one for each block. */
export function buildStages(plan: Plan, backend: Backend): OnnxModel[] {
  const { length } = plan.network.blocks;
  if (backend.weights !== "streamed" || length === 0) return [buildStage(plan, backend, 0, length)];
  return Array.from({ length }, (_, block) => buildStage(plan, backend, block, block + 1));
}

/** The head is a model of its own, so that it runs only for the tokens whose successors are asked about. */
export function buildHead(plan: Plan, backend: Backend): OnnxModel | undefined {
  const { network } = plan;
  if (!network.head) return undefined;
  const graph = new GraphBuilder();
  const transformer = new Transformer(graph, new Weights(graph, plan, backend), network);
  const rows = graph.input(INPUT.headRows, "float32", [1, "rows", network.width]);
  graph.output(OUTPUT.logits, transformer.logits(rows, network.head));
  return graph.serialize();
}

function buildStage(plan: Plan, backend: Backend, from: number, to: number): OnnxModel {
  const { network, hooks, sae } = plan;
  const graph = new GraphBuilder();
  const weights = new Weights(graph, plan, backend);
  const transformer = new Transformer(graph, weights, network, network.head && hooks[0]);
  let residual =
    from === 0 ? transformer.embed() : graph.input(INPUT.residual, "float32", ["batch", "tokens", network.width]);
  for (let block = from; block < to; block++) residual = transformer.block(block, residual);
  if (to < network.blocks.length) {
    graph.output(OUTPUT.residual, residual);
    transformer.carried.output();
  } else if (network.head) graph.output(OUTPUT.final, transformer.finish(residual));
  else transformer.finish(residual);

  const values = hooks.map(({ name }) => transformer.taps.get(name));
  values.forEach((value, index) => value && graph.output(activationsName(index), value));
  const source = sae && transformer.taps.get(sae.input.name);
  if (source && values[0]) buildAutoencoder(graph, weights, sae.network, source, values[0]);
  return graph.serialize();
}
