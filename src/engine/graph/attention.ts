import type { Attention, Rotary } from "../../models/network";
import { range } from "../../stats/summary";
import type { AttentionKernel } from "../messages";
import type { AttentionSite } from "./attention-site";
import type { GraphBuilder, Value } from "./builder";
import { inputPast, outputPresent } from "./kv-cache";
import { chunkTableName, INPUT, tableName, WAVES } from "./names";

/** Queries, keys and values in fp32, each [batch, tokens, its heads, head]. */
type Heads = readonly [Value, Value, Value];

export interface Projected {
  readonly heads: Heads;
  /** The same side by side and narrowed, [batch, tokens, all heads × head], where the graph has them so. The fused kernel prefers it. */
  readonly packed?: Value;
  /** [batch, tokens, heads × head], before their sigmoid. */
  readonly gates?: Value;
}

/**
 * From the KV cache, each [batch, key-value heads, past, head], to the mixed values,
 * [batch, tokens, heads × head], and then the keys and values of all tokens. All are in fp32.
 */
type Kernel = (site: AttentionSite, projected: Projected, past: readonly Value[]) => Value[];

const KERNELS: Record<AttentionKernel, Kernel> = { fused, standard, plain };

/** Only the plain kernel takes heads of other widths. GroupQueryAttention rotates only those of twice that. */
const HEAD_MULTIPLE = 8;

/** Finite, since some GPU shaders are compiled on the promise that no value is infinite. */
const MASKED = -1e30;

export function attend(site: AttentionSite, projected: Projected): Value {
  const { graph, backend, attention } = site;
  const kernel = attention.headDim % HEAD_MULTIPLE === 0 ? KERNELS[backend.attention] : plain;
  const past = inputPast({ ...site, block: attention.kvBlock ?? site.block });
  const [mixed, ...present] = kernel(site, projected, past);
  if (attention.kvBlock === undefined) outputPresent(site, present);
  return projected.gates ? graph.op("Mul", [mixed, graph.op("Sigmoid", [projected.gates])]) : mixed;
}

/** Swaps tokens and heads, in either direction. */
function swap(graph: GraphBuilder, value: Value): Value {
  return graph.transpose(value, 0, 2, 1, 3);
}

function fused({ graph, arithmetic, attention }: AttentionSite, { heads, packed }: Projected, past: readonly Value[]) {
  const { rotary, headDim, softCap, window } = attention;
  const inside =
    2 * (rotary?.frequencies.length ?? 0) === headDim && headDim % (2 * HEAD_MULTIPLE) === 0 ? rotary : undefined;
  const narrow = (values: readonly Value[]) => values.map((value) => arithmetic.narrow(value));
  const apart = () => (inside ? heads : rotated(graph, heads, attention)).map((part) => graph.reshape(part, 0, 0, -1));
  const inputs = [
    ...(packed && inside === rotary ? [packed, "", ""] : narrow(apart())),
    ...narrow(past),
    graph.input(INPUT.lastPosition, "int32", ["batch"]),
    graph.input(INPUT.totalLength, "int32", [1]),
    ...narrow(
      inside ? WAVES.map((wave) => graph.input(tableName(inside, wave), "float32", ["total", headDim / 2])) : [],
    ),
  ];
  const outputs = graph.multiOp("GroupQueryAttention", inputs, 3, {
    num_heads: attention.heads,
    kv_num_heads: attention.keyValueHeads,
    scale: { float: attention.scale },
    do_rotary: inside ? 1 : 0,
    softcap: { float: softCap ?? 0 },
    local_window_size: window ?? -1,
  });
  return outputs.map((output) => arithmetic.widen(output));
}

/** Each query head gets a copy of its keys and values. With shared ones, CUDA would hold all the scores in fp32. */
function standard({ graph, attention }: AttentionSite, projected: Projected, past: readonly Value[]) {
  const { heads, keyValueHeads, window, softCap } = attention;
  const group = heads / keyValueHeads;
  const pick = (value: Value, axis: number, indices: number[]) =>
    group > 1 ? graph.op("Gather", [value, graph.integers(...indices)], { axis }) : value;
  const copies = range(heads).map((head) => Math.floor(head / group));
  const originals = range(keyValueHeads).map((head) => head * group);

  const [query, ...fresh] = rotated(graph, projected.heads, attention);
  const inputs = [
    ...[query, ...fresh.map((part) => pick(part, 2, copies))].map((part) => graph.reshape(part, 0, 0, -1)),
    window ? buildMask(graph, window) : "",
    ...past.map((part) => pick(part, 1, copies)),
  ];
  const [mixed, ...present] = graph.multiOp("Attention", inputs, 3, {
    q_num_heads: heads,
    kv_num_heads: heads,
    is_causal: 1,
    scale: { float: attention.scale },
    softcap: { float: softCap ?? 0 },
  });
  return [mixed, ...present.map((part) => pick(part, 1, originals))];
}

function plain({ graph, attention }: AttentionSite, projected: Projected, past: readonly Value[]) {
  const { heads, keyValueHeads, headDim, scale, softCap } = attention;
  const [query, ...fresh] = rotated(graph, projected.heads, attention).map((part) => swap(graph, part));
  const [keys, values] = fresh.map((part, index) => graph.join([past[index], part], 2));

  // The query heads that share a key head are stacked as more rows, so that no key is copied.
  const scaled = graph.op("Mul", [query, graph.scalar(scale / (softCap ?? 1))]);
  const queries = graph.reshape(scaled, 0, keyValueHeads, -1, headDim);
  const scores = graph.reshape(graph.op("MatMul", [queries, graph.transpose(keys, 0, 1, 3, 2)]), 0, heads, -1, 0);
  const capped = softCap ? graph.op("Mul", [graph.op("Tanh", [scores]), graph.scalar(softCap)]) : scores;
  const masked = graph.op("Add", [capped, buildMask(graph, attention.window)]);
  const shares = graph.reshape(graph.op("Softmax", [masked], { axis: -1 }), 0, keyValueHeads, -1, 0);
  const mixed = graph.reshape(graph.op("MatMul", [shares, values]), 0, heads, -1, headDim);
  return [graph.reshape(swap(graph, mixed), 0, 0, -1), keys, values];
}

/** [tokens, total]: 0 where a token may look, and far below 0 elsewhere. onnxruntime computes equal masks once. */
function buildMask(graph: GraphBuilder, window?: number): Value {
  const keys = graph.input(INPUT.keyPositions, "float32", ["total"]);
  const queries = graph.reshape(graph.slice(keys, 0, graph.input(INPUT.pastLength, "int64", [1])), -1, 1);
  const ahead = graph.op("Sub", [keys, queries]);
  const outside = window ? graph.op("Max", [ahead, graph.op("Sub", [graph.scalar(1 - window), ahead])]) : ahead;
  return graph.op("Mul", [graph.op("Relu", [outside]), graph.scalar(MASKED)]);
}

function rotated(graph: GraphBuilder, heads: Heads, { rotary, headDim }: Attention): Heads {
  return rotary
    ? [rotate(graph, heads[0], rotary, headDim), rotate(graph, heads[1], rotary, headDim), heads[2]]
    : heads;
}

/** Element i of a head is paired with element i + pairs. Elements after the pairs stay as they are. */
function rotate(graph: GraphBuilder, heads: Value, rotary: Rotary, headDim: number): Value {
  const pairs = rotary.frequencies.length;
  const [cos, sin] = WAVES.map((wave) => graph.input(chunkTableName(rotary, wave), "float32", ["tokens", 1, pairs]));
  const [first, second, ...rest] = graph.split(heads, ...[pairs, pairs, headDim - 2 * pairs].filter(Boolean));
  const times = (a: Value, b: Value) => graph.op("Mul", [a, b]);
  const turned = [
    graph.op("Sub", [times(first, cos), times(second, sin)]),
    graph.op("Add", [times(second, cos), times(first, sin)]),
  ];
  return graph.op("Concat", [...turned, ...rest], { axis: -1 });
}
