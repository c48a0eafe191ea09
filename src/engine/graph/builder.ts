import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  AttributeProto_AttributeType as AttributeType,
  type AttributeProtoSchema,
  ModelProtoSchema,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from "onnx-buf";
import { byteLength, type FloatType, readPlace, type StoredInt8, type StoredTensor } from "../../store/tensors/tensor";
import { WeightFiles } from "./weight-files";

/** The name of a tensor in the graph. */
export type Value = string;

export interface OnnxModel {
  readonly bytes: Uint8Array;
  /** Where the names of its weights' files start. */
  readonly folder: string;
  readonly outputs: readonly string[];
  /** Set where the matrices are multiplied straight from their file, so that loading copies nothing. */
  readonly staysMapped?: boolean;
}

/** Bare numbers are integers. */
type Attributes = Readonly<Record<string, number | string | readonly number[] | { readonly float: number }>>;

type TensorProto = MessageInitShape<typeof TensorProtoSchema>;
type ValueInfo = MessageInitShape<typeof ValueInfoProtoSchema> & { readonly name: string };

interface Node {
  readonly opType: string;
  readonly input: Value[];
  readonly output: Value[];
  readonly attributes: Attributes;
}

const STORED_TYPES = { F32: DataType.FLOAT, F16: DataType.FLOAT16, BF16: DataType.BFLOAT16, I8: DataType.INT8 };
const VALUE_TYPES = {
  float32: DataType.FLOAT,
  uint8: DataType.UINT8,
  int8: DataType.INT8,
  int32: DataType.INT32,
  int64: DataType.INT64,
};
const CONTRIB = "com.microsoft";
const CONTRIB_OPERATORS = new Set([
  "CausalConvWithState",
  "FusedMatMul",
  "GroupQueryAttention",
  "LinearAttention",
  "MatMulIntegerToFloat",
]);

/** Providers are slow to take up a new opset, so a graph has the later one only for the operator that needs it. */
function listOpsets(nodes: readonly Node[]) {
  return [
    { domain: "", version: nodes.some(({ opType }) => opType === "Attention") ? 23n : 21n },
    { domain: CONTRIB, version: 1n },
  ];
}

/** Writes an ONNX model one operator at a time. Weights stay in their files, and what leads to no output is left out. */
export class GraphBuilder {
  private readonly nodes: Node[] = [];
  private readonly constants = new Map<Value, TensorProto>();
  private readonly tensors = new Map<Value, StoredTensor | StoredInt8>();
  private readonly inputs = new Map<Value, ValueInfo>();
  private readonly outputs: ValueInfo[] = [];
  private named = 0;

  /** A size that varies is a name, or null where nothing should be inferred from it. */
  input(name: string, type: keyof typeof VALUE_TYPES, shape: readonly (number | string | null)[]): Value {
    const dim = shape.map((size) => {
      if (typeof size === "number") return { value: { case: "dimValue" as const, value: BigInt(size) } };
      return size ? { value: { case: "dimParam" as const, value: size } } : {};
    });
    this.inputs.set(name, {
      name,
      type: { value: { case: "tensorType", value: { elemType: VALUE_TYPES[type], shape: { dim } } } },
    });
    return name;
  }

  output(name: string, value: Value, type: keyof typeof VALUE_TYPES = "float32"): void {
    this.nodes.push({ opType: "Identity", input: [value], output: [name], attributes: {} });
    this.outputs.push({ name, type: { value: { case: "tensorType", value: { elemType: VALUE_TYPES[type] } } } });
  }

  op(opType: string, inputs: readonly Value[], attributes: Attributes = {}): Value {
    return this.multiOp(opType, inputs, 1, attributes)[0];
  }

  multiOp(opType: string, inputs: readonly Value[], outputs: number, attributes: Attributes = {}): Value[] {
    const output = Array.from({ length: outputs }, () => `${opType}_${this.named++}`);
    this.nodes.push({ opType, input: [...inputs], output, attributes });
    return output;
  }

  /** A tensor as it lies: in its own type, and transposed if it is column-major. */
  stored(tensor: StoredTensor | StoredInt8): Value {
    const name = `stored_${this.named++}`;
    this.tensors.set(name, tensor);
    return name;
  }

  cast(value: Value, type: FloatType): Value {
    return this.op("Cast", [value], { to: STORED_TYPES[type] });
  }

  scalar(value: number): Value {
    return this.constant(`float ${value}`, { dataType: DataType.FLOAT, floatData: [value] });
  }

  byte(value: number): Value {
    return this.constant(`byte ${value}`, { dataType: DataType.UINT8, int32Data: [value] });
  }

  /** Rounds each row, over its scale, to int8, or with a zero point to uint8. */
  quantise(rows: Value, scales: Value, zeroPoint?: number): Value {
    if (zeroPoint === undefined)
      return this.op("QuantizeLinear", [rows, scales], { axis: 0, output_dtype: DataType.INT8 });
    const zeroPoints = this.op("Expand", [this.byte(zeroPoint), this.op("Shape", [scales])]);
    return this.op("QuantizeLinear", [rows, scales, zeroPoints], { axis: 0 });
  }

  integers(...values: number[]): Value {
    return this.constant(`integers ${values.join()}`, {
      dataType: DataType.INT64,
      dims: [BigInt(values.length)],
      int64Data: values.map(BigInt),
    });
  }

  /** In the shape, 0 keeps the size of that axis and -1 takes what is left. */
  reshape(value: Value, ...shape: number[]): Value {
    return this.op("Reshape", [value, this.integers(...shape)]);
  }

  transpose(value: Value, ...perm: number[]): Value {
    return this.op("Transpose", [value], { perm });
  }

  /** What lies from `start` up to `end` along one axis. Each is a list of one integer. */
  slice(value: Value, axis: number, start: Value, end = this.integers(2 ** 31 - 1)): Value {
    return this.op("Slice", [value, start, end, this.integers(axis)]);
  }

  /** Cuts the last axis into parts of these sizes. */
  split(value: Value, ...sizes: number[]): Value[] {
    return this.multiOp("Split", [value, this.integers(...sizes)], sizes.length, { axis: -1 });
  }

  /** Sets values side by side, by default along the last axis. */
  join(parts: readonly Value[], axis = -1): Value {
    return parts.length > 1 ? this.op("Concat", parts, { axis }) : parts[0];
  }

  /** Sums over the last axis, which stays with size 1. */
  sum(value: Value): Value {
    return this.op("ReduceSum", [value, this.integers(-1)]);
  }

  sumOfSquares(value: Value): Value {
    return this.sum(this.op("Mul", [value, value]));
  }

  serialize(): OnnxModel {
    const needed = new Set(this.outputs.map(({ name }) => name));
    const nodes = this.nodes
      .toReversed()
      .filter(({ input, output }) => output.some((name) => needed.has(name)) && input.map((name) => needed.add(name)));
    const inUse = <Item>(items: Map<Value, Item>) => [...items].filter(([name]) => needed.has(name));
    const files = new WeightFiles(inUse(this.tensors).flatMap(([, { place }]) => ("file" in place ? place.file : [])));
    const graph = {
      name: "lens",
      node: nodes.reverse().map(({ attributes, ...node }) => ({
        ...node,
        name: node.output[0],
        domain: CONTRIB_OPERATORS.has(node.opType) ? CONTRIB : "",
        attribute: Object.entries(attributes).map(([name, value]) => buildAttribute(name, value)),
      })),
      initializer: [
        ...inUse(this.constants).map(([name, tensor]) => ({ ...tensor, name })),
        ...inUse(this.tensors).map(([name, tensor]) => ({ ...buildInitializer(tensor, files), name })),
      ],
      input: inUse(this.inputs).map(([, input]) => input),
      output: this.outputs,
    };
    return {
      bytes: toBinary(
        ModelProtoSchema,
        create(ModelProtoSchema, { irVersion: 10n, opsetImport: listOpsets(nodes), graph }),
      ),
      folder: files.folder,
      outputs: this.outputs.map(({ name }) => name),
    };
  }

  private constant(name: string, tensor: TensorProto): Value {
    this.constants.set(name, tensor);
    return name;
  }
}

function buildInitializer(tensor: StoredTensor | StoredInt8, files: WeightFiles): TensorProto {
  const { place, type, shape, isColumnMajor } = tensor;
  const header = { dataType: STORED_TYPES[type], dims: (isColumnMajor ? shape.toReversed() : shape).map(BigInt) };
  const length = byteLength(tensor);
  const location = "file" in place ? files.getLocation(place.file) : undefined;
  if (!("file" in place) || location === undefined)
    return { ...header, rawData: new Uint8Array(readPlace(place, length)) };
  const externalData = Object.entries({ location, offset: place.offset, length }).map(([key, value]) => ({
    key,
    value: String(value),
  }));
  return { ...header, dataLocation: DataLocation.EXTERNAL, externalData };
}

function buildAttribute(name: string, value: Attributes[string]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === "string") return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if ("float" in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
}
