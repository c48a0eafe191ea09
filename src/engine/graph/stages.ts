import type { Backend, Plan } from "../messages";
import { countBlocks, listSteeredHooks } from "../plan";
import { buildAutoencoder } from "./autoencoder";
import { GraphBuilder, type OnnxModel, type Value } from "./builder";
import { activationsName, INPUT, OUTPUT, saeOutputNames } from "./names";
import { Transformer } from "./transformer";
import { Weights } from "./weights";

export interface StageModel extends OnnxModel {
  /** The first block that it runs. */
  readonly from: number;
}

/**
 * The models that a chunk passes through in turn. One ends where a readout does, so that none pays for another's deeper
 * blocks. Where weights are streamed, there is one for each block.
 */
export function buildStages(plan: Plan, backend: Backend): StageModel[] {
  const { network, readouts } = plan;
  const depths = readouts.map((readout) => countBlocks(readout, network));
  if (backend.weights === "streamed") depths.push(...network.blocks.map((_, block) => block + 1));
  const ends = [...new Set(depths)].sort((a, b) => a - b);
  return ends.map((to, at) => buildStage(plan, backend, at === 0 ? 0 : ends[at - 1], to));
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

/** The final norm alone, for rows of the residual stream from any block. */
export function buildFinalNorm(plan: Plan, backend: Backend): OnnxModel {
  const graph = new GraphBuilder();
  const transformer = new Transformer(graph, new Weights(graph, plan, backend), plan.network);
  const rows = graph.input(INPUT.headRows, "float32", [1, "rows", plan.network.width]);
  graph.output(OUTPUT.final, transformer.finish(rows));
  return graph.serialize();
}

export function buildLogSoftmax(): OnnxModel {
  const graph = new GraphBuilder();
  const logits = graph.input(INPUT.headRows, "float32", [1, "rows", "vocabulary"]);
  graph.output(OUTPUT.logprobs, graph.op("LogSoftmax", [logits]));
  return graph.serialize();
}

function buildStage(plan: Plan, backend: Backend, from: number, to: number): StageModel {
  const graph = new GraphBuilder();
  const weights = new Weights(graph, plan, backend);
  const taps = plan.isSaeOnly ? takeActivations(graph, plan) : buildBlocks(graph, weights, plan, [from, to]);
  plan.readouts.forEach(({ hooks: [hook], sae }, readout) => {
    const [source, target] = [sae && taps.get(sae.input.name), taps.get(hook.name)];
    if (sae && source && target)
      buildAutoencoder(graph, weights, sae.network, { source, target, names: saeOutputNames(readout) });
  });
  return { ...graph.serialize(), from, staysMapped: !!plan.matrices && backend.precision === "exact" };
}

function inputResidual(graph: GraphBuilder, { network }: Plan): Value {
  return graph.input(INPUT.residual, "float32", ["batch", "tokens", network.width]);
}

function takeActivations(graph: GraphBuilder, plan: Plan): Map<string, Value> {
  return new Map([[plan.readouts[0].hooks[0].name, inputResidual(graph, plan)]]);
}

/** @returns The value at each hook among these blocks, by its name. */
function buildBlocks(
  graph: GraphBuilder,
  weights: Weights,
  plan: Plan,
  [from, to]: readonly [number, number],
): Map<string, Value> {
  const { network, readouts } = plan;
  const transformer = new Transformer(graph, weights, network, listSteeredHooks(plan));
  let residual = from === 0 ? transformer.embed() : inputResidual(graph, plan);
  for (let block = from; block < to; block++) residual = transformer.block(block, residual);
  if (to < network.blocks.length) {
    graph.output(OUTPUT.residual, residual);
    transformer.carried.output();
  } else if (network.head) graph.output(OUTPUT.final, transformer.finish(residual));
  else transformer.finish(residual);

  const wanted = new Map(readouts.flatMap(({ hooks }) => hooks.map((hook) => [hook.name, activationsName(hook)])));
  for (const [hook, output] of wanted) {
    const value = transformer.taps.get(hook);
    if (value) graph.output(output, value);
  }
  return transformer.taps;
}
