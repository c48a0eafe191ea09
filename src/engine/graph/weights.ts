import type { Update } from "../../models/adapter";
import { getBiasName, type Linear, type Weight } from "../../models/network";
import { type FloatType, type StoredTensor, transposed } from "../../store/tensors/tensor";
import type { Backend, Plan } from "../messages";
import type { GraphBuilder, Value } from "./builder";
import { splitOutputs } from "./split-outputs";

/**
 * Gives a plan's weights to the graph, with its adapters merged in. Whatever is computed from
 * constants alone, onnxruntime computes once as it loads the graph.
 */
export class Weights {
  constructor(
    private readonly graph: GraphBuilder,
    readonly plan: Plan,
    readonly backend: Backend,
  ) {}

  get areConverted(): boolean {
    return this.backend.weights === "converted";
  }

  /** @param user The activations that the tensor is for. Unless weights are converted once, the conversion waits for them. */
  float(tensor: StoredTensor, user?: Value, type: FloatType = "F32"): Value {
    const { graph } = this;
    let stored = graph.stored(tensor);
    if (user && !this.areConverted) {
      // Only CUDA and the CPU can hold bf16. Each of its values from 2⁻¹⁴ to 65504 is an fp16 value too.
      if (tensor.type === "BF16" && !["cuda", "cpu"].includes(this.backend.device))
        stored = graph.cast(graph.cast(stored, "F32"), "F16");
      // A reshape to the same shape moves nothing. As that shape is not constant, what follows is neither folded nor run early.
      const zero = graph.op("Mul", [graph.op("Shape", [user], { start: 1, end: 2 }), graph.integers(0)]);
      const shape = tensor.isColumnMajor ? tensor.shape.toReversed() : tensor.shape;
      stored = graph.op("Reshape", [stored, graph.op("Add", [zero, graph.integers(...shape)])]);
    }
    const value = graph.cast(stored, type);
    return tensor.isColumnMajor ? graph.transpose(value, 1, 0) : value;
  }

  /** [outputs, inputs]. Adapters are merged in fp32, whatever the type. */
  matrix({ weight }: Linear, user: Value, type: FloatType): Value {
    const { graph } = this;
    const { base, changes } = this.getHistory(weight.name);
    if (changes.length === 0) return this.float(required(base, weight), user, type);
    const adapted = changes.reduce(
      (matrix, change) => {
        const delta =
          change.kind === "add"
            ? this.scaled(change.tensor, change)
            : graph.op("MatMul", [this.scaled(change.up, change), this.float(change.down, user)]);
        const merged = graph.op("Add", [matrix, delta]);
        if (change.kind !== "low rank" || !change.magnitude) return merged;
        const lengths = graph.op("Sqrt", [graph.sumOfSquares(merged)]);
        return graph.op("Mul", [
          merged,
          graph.op("Div", [graph.reshape(this.float(change.magnitude), -1, 1), lengths]),
        ]);
      },
      this.float(required(base, weight), user),
    );
    return graph.cast(adapted, type);
  }

  bias({ weight }: Linear): Value | undefined {
    const { base, changes } = this.getHistory(getBiasName(weight));
    const terms = [
      ...(base ? [this.float(base)] : []),
      ...changes.map((change) => this.delta(change, (down) => this.float(down))),
    ];
    return terms.length > 0 ? terms.reduce((sum, term) => this.graph.op("Add", [sum, term])) : undefined;
  }

  vector(weight: Weight): Value {
    return this.float(required(this.getHistory(weight.name).base, weight));
  }

  /** Rows are picked before the conversion, so an embedding stays in its file. */
  rows(weight: Weight, ids: Value): Value {
    const { graph } = this;
    const { base, changes } = this.getHistory(weight.name);
    const pick = (table: StoredTensor) =>
      table.isColumnMajor
        ? graph.op("Gather", [this.float(table), ids])
        : graph.cast(graph.op("Gather", [graph.stored(table), ids]), "F32");
    return changes.reduce(
      (rows, change) => graph.op("Add", [rows, this.delta(change, (down) => pick(transposed(down)))]),
      pick(required(base, weight)),
    );
  }

  /** The same weights several times over, each with only a run of this matrix's outputs. */
  inParts(weight: Weight): Weights[] {
    return splitOutputs(this.plan, weight).map((part) => new Weights(this.graph, part, this.backend));
  }

  /** What a change adds. `left` gives the low-rank product's first factor, with the rank as its last axis. */
  private delta(change: Change, left: (down: StoredTensor) => Value): Value {
    return change.kind === "add"
      ? this.scaled(change.tensor, change)
      : this.graph.op("MatMul", [left(change.down), this.scaled(transposed(change.up), change)]);
  }

  private scaled(tensor: StoredTensor, { scale }: Change): Value {
    return this.graph.op("Mul", [this.float(tensor), this.graph.scalar(scale)]);
  }

  /** A tensor as it was last replaced whole, and the changes since. */
  private getHistory(name: string): { base?: StoredTensor; changes: Change[] } {
    let base = this.plan.tensors[name];
    let changes: Change[] = [];
    for (const [target, update] of this.plan.updates) {
      if (target !== name) continue;
      if (update.kind === "replace") [base, changes] = [update.tensor, []];
      else changes.push(update);
    }
    return { base, changes };
  }
}

type Change = Exclude<Update, { kind: "replace" }>;

function required(tensor: StoredTensor | undefined, { name }: Weight): StoredTensor {
  if (!tensor) throw new Error(`The plan has no tensor ${name}.`);
  return tensor;
}
