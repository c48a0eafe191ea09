import { type StoredTensor, transposed } from "../../store/tensors/tensor";
import type { Device } from "../devices";
import type { GraphBuilder, Value } from "./builder";
import { MOST_VALUES, sliceRows } from "./split-outputs";
import type { Weights } from "./weights";

/** CUDA's kernels count in 32 bits. */
const MOST_VALUES_ON: Partial<Record<Device, number>> = { cpu: Infinity, cuda: 2 ** 30 };

/** A matrix of an SAE in fp32, in parts that each fit in one of the device's buffers. */
export class SplitMatrix {
  readonly parts: readonly Value[];
  /** The rows of each part. Undefined where the matrix lies column by column, and each part is a run of columns. */
  private readonly rows?: readonly number[];

  /** @param user As for `Weights.float`. */
  constructor(
    private readonly graph: GraphBuilder,
    weights: Weights,
    matrix: StoredTensor,
    user: Value,
    mostValues = MOST_VALUES_ON[weights.backend.device] ?? MOST_VALUES,
  ) {
    const orient = (tensor: StoredTensor) => (matrix.isColumnMajor ? transposed(tensor) : tensor);
    const [lines, length] = orient(matrix).shape;
    const step = Math.min(lines, Math.floor(mostValues / length));
    const sizes = Array.from({ length: Math.ceil(lines / step) }, (_, part) => Math.min(step, lines - part * step));
    this.parts = sizes.map((size, part) => weights.float(orient(sliceRows(orient(matrix), part * step, size)), user));
    this.rows = matrix.isColumnMajor ? undefined : sizes;
  }

  /** [..., rows] → [..., columns] */
  multiply(input: Value): Value {
    const { graph, parts, rows } = this;
    if (!rows || parts.length === 1) return graph.join(parts.map((part) => graph.op("MatMul", [input, part])));
    let end = 0;
    const slices = rows.map((size) => graph.slice(input, -1, graph.integers(end), graph.integers((end += size))));
    return this.add(parts.map((part, index) => graph.op("MatMul", [slices[index], part])));
  }

  /** [rows] */
  rowNorms(): Value {
    const { graph } = this;
    const squares = this.parts.map((part) => graph.reshape(graph.sumOfSquares(part), -1));
    return graph.op("Sqrt", [this.rows ? graph.join(squares) : this.add(squares)]);
  }

  private add(terms: readonly Value[]): Value {
    return terms.reduce((sum, term) => this.graph.op("Add", [sum, term]));
  }
}
