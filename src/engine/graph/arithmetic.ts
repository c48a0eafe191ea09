import type { FloatType } from "../../store/tensors/tensor";
import type { Backend } from "../messages";
import type { GraphBuilder, Value } from "./builder";
import { SMALLEST_SCALE } from "./int8";

/**
 * The types in which a block computes. The residual and the norms are always in fp32.
 * - bf16 has fp32's range, so all from a norm to the next addition to the residual is narrowed to it.
 * - fp16 overflows on the largest activations, so only the product itself is in it, with a scale for each token.
 * - On the CPU, the products that have no 8-bit matrix are in fp32.
 */
export class Arithmetic {
  readonly matrixType: FloatType;
  /** What each widened value was before, so that narrowing it again costs nothing. */
  private readonly narrowed = new Map<Value, Value>();

  constructor(
    private readonly graph: GraphBuilder,
    private readonly backend: Backend,
  ) {
    const { precision, device } = backend;
    this.matrixType = precision === "exact" || device === "cpu" ? "F32" : device === "cuda" ? "BF16" : "F16";
  }

  /** From fp32 to the type that `multiply` takes and gives. */
  narrow(value: Value): Value {
    return this.matrixType === "BF16" ? (this.narrowed.get(value) ?? this.graph.cast(value, "BF16")) : value;
  }

  widen(value: Value): Value {
    if (this.matrixType !== "BF16") return value;
    const wide = this.graph.cast(value, "F32");
    this.narrowed.set(wide, value);
    return wide;
  }

  /** @param matrix [outputs, inputs] */
  multiply(input: Value, matrix: Value): Value {
    const { graph } = this;
    // These read a matrix as checkpoints store it, which spares the load a transpose.
    if (["cuda", "cpu"].includes(this.backend.device)) return graph.op("FusedMatMul", [input, matrix], { transB: 1 });
    const times = (rows: Value) => graph.op("MatMul", [rows, graph.transpose(matrix, 1, 0)]);
    if (this.matrixType === "F32") return times(input);
    const largest = graph.op("ReduceMax", [graph.op("Abs", [input]), graph.integers(-1)]);
    const scale = graph.op("Add", [largest, graph.scalar(SMALLEST_SCALE)]);
    const product = times(graph.cast(graph.op("Div", [input, scale]), "F16"));
    return graph.op("Mul", [graph.cast(product, "F32"), scale]);
  }
}
