/**
 * 8-bit products for the CPU, with a scale for each token and each output. A few large values would take up the whole
 * range, so they are spread first, in two steps that leave the product as it is: each input column is smoothed, as in
 * SmoothQuant, and each run of columns is rotated by a Hadamard matrix, as in QuaRot.
 */
import { heldTensor, type StoredTensor } from "../../store/tensors/tensor";
import type { QuantisedMatrix } from "../messages";
import type { GraphBuilder, Value } from "./builder";
import { convertedName } from "./names";

/** Longer runs spread better, but are rotated in fp32, so only a wide input can afford them. */
const countRotatedColumns = (width: number) => (width < 2048 ? 64 : 128);
const LARGEST_INT8 = 127;
/** The input is unsigned, as that is what x86's fast instructions take. */
const ZERO_POINT = 128;
/** Keeps a column that the sample leaves all but silent from being scaled without bound. */
const SMALLEST_SHARE_OF_MEAN_SQUARE = 1e-4;
/** Keeps a row of zeros from being divided by zero. */
export const SMALLEST_SCALE = 1e-30;

/** Products of one input share its smoothing, which the first of them decides, and so quantise it only once. */
export class Int8Products {
  private readonly inputs = new Map<Value, { readonly rows: Value; readonly scales: Value }>();
  private readonly smoothings = new Map<Value, Value>();
  private readonly hadamards = new Map<number, Value>();

  constructor(private readonly graph: GraphBuilder) {}

  /** [batch, tokens, inputs] → [batch, tokens, outputs] */
  multiply(input: Value, matrix: QuantisedMatrix): Value {
    const { graph } = this;
    const { rows, scales } = this.inputs.get(input) ?? this.quantiseInput(input, matrix);
    this.inputs.set(input, { rows, scales });
    const factors = [rows, graph.stored(matrix.values), graph.scalar(1), graph.stored(matrix.scales)];
    const product = graph.op("MatMulIntegerToFloat", [...factors, graph.byte(ZERO_POINT)]);
    const shape = graph.join([graph.op("Shape", [input], { end: 2 }), graph.integers(matrix.values.shape[1])]);
    return graph.op("Reshape", [graph.op("Mul", [product, graph.reshape(scales, -1, 1)]), shape]);
  }

  /**
   * Adds the outputs that make up a `QuantisedMatrix`, and the norms of the input's rows.
   * @param sample [1, tokens, inputs], the input for a passage of ordinary text.
   * @param matrix [outputs, inputs]
   */
  outputQuantised(name: string, sample: Value, matrix: Value, inputs: number): void {
    const { graph } = this;
    const rows = graph.reshape(sample, -1, inputs);
    const smoothing = this.smoothings.get(sample) ?? this.chooseSmoothing(rows, matrix, inputs);
    this.smoothings.set(sample, smoothing);
    const rotated = this.rotate(graph.op("Div", [matrix, smoothing]), inputs);
    const scales = graph.op("Max", [this.chooseScales(rotated), this.chooseScales(this.sumPairs(rotated, inputs))]);
    const values = graph.quantise(rotated, scales);
    graph.output(convertedName(name, "values"), graph.transpose(values, 1, 0), "int8");
    graph.output(convertedName(name, "scales"), scales);
    graph.output(convertedName(name, "smoothing"), smoothing);
    graph.output(convertedName(name, "norms"), graph.op("Sqrt", [graph.sumOfSquares(rows)]));
  }

  private quantiseInput(input: Value, { smoothing }: QuantisedMatrix): { rows: Value; scales: Value } {
    const { graph } = this;
    const rotated = this.rotate(graph.op("Mul", [input, graph.stored(smoothing)]), smoothing.shape[0]);
    const scales = this.chooseScales(rotated);
    return { rows: graph.quantise(rotated, scales, ZERO_POINT), scales };
  }

  /**
   * Gives a column the same root mean square in the input and in the matrix. The first token is an attention sink.
   * After the rotation only the even columns make up a pair's sum, so their weights are shrunk a little more.
   */
  private chooseSmoothing(sample: Value, matrix: Value, width: number): Value {
    const { graph } = this;
    const [ofInput, ofMatrix] = [graph.slice(sample, 0, graph.integers(1)), matrix].map((rows) => {
      const squares = graph.op("ReduceMean", [graph.op("Mul", [rows, rows]), graph.integers(0)], { keepdims: 0 });
      const floor = graph.op("Mul", [graph.op("ReduceMean", [squares]), graph.scalar(SMALLEST_SHARE_OF_MEAN_SQUARE)]);
      return graph.op("Max", [squares, floor, graph.scalar(SMALLEST_SCALE)]);
    });
    const balance = graph.op("Pow", [graph.op("Div", [ofMatrix, ofInput]), graph.scalar(0.25)]);
    const tilt = Float32Array.from({ length: width }, (_, column) => (column % 2 === 0 ? Math.SQRT2 : 1));
    return graph.op("Mul", [balance, graph.stored(heldTensor(tilt, [width]))]);
  }

  /** [..., width] → [rows, width] */
  private rotate(value: Value, width: number): Value {
    const { graph } = this;
    // The largest power of two that divides the width.
    const size = Math.min(countRotatedColumns(width), width & -width);
    const hadamard = this.hadamards.get(size) ?? graph.stored(buildHadamard(size));
    this.hadamards.set(size, hadamard);
    return graph.reshape(graph.op("MatMul", [graph.reshape(value, -1, size), hadamard]), -1, width);
  }

  /**
   * Without VNNI, x86 adds the products of two neighbouring columns in 16 bits, and clips the sum in silence. It fits for
   * any input if the two weights' own sum fits in a byte: 255 × 128 < 2¹⁵. [rows, width] → [rows, pairs]
   */
  private sumPairs(rows: Value, width: number): Value {
    const { graph } = this;
    const even = graph.op("Pad", [rows, graph.integers(0, 0, 0, width % 2)]);
    return graph.op("ReduceSum", [graph.reshape(even, 0, -1, 2), graph.integers(-1)], { keepdims: 0 });
  }

  /** [rows] */
  private chooseScales(rows: Value): Value {
    const { graph } = this;
    const largest = graph.op("ReduceMax", [graph.op("Abs", [rows]), graph.integers(-1)], { keepdims: 0 });
    return graph.op("Add", [graph.op("Div", [largest, graph.scalar(LARGEST_INT8)]), graph.scalar(SMALLEST_SCALE)]);
  }
}

/** Sylvester's, scaled to be orthogonal. */
function buildHadamard(size: number): StoredTensor {
  const sign = (bits: number): number => (bits === 0 ? 1 : -sign(bits & (bits - 1)));
  const values = new Float32Array(size * size).map((_, at) => sign(Math.floor(at / size) & (at % size)) / size ** 0.5);
  return heldTensor(values, [size, size]);
}
