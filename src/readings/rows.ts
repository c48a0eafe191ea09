import type { Chunk } from "../engine/messages";

/**
 * What a lens gives for one token. Its arrays are made on each access, so a loop takes them once, before it starts.
 * It is declared as a class so that the compiler refuses `{ ...row }`, which would lose them.
 */
export declare class Row {
  /** At the lens's hook. */
  get activations(): Float32Array;
  /** At that hook, and then at each of its others. */
  get atHooks(): readonly Float32Array[];
  /** The features that fire, strongest first, and how strongly. Empty without an SAE. */
  get featureIndices(): Uint32Array;
  get featureValues(): Float32Array;
  /** The SAE's squared reconstruction error. */
  get squaredError(): number;
}

const NO_INDICES = new Uint32Array();
const NO_VALUES = new Float32Array();

/** A view of a typed array takes 100 bytes, so a row that held its views would take ten times what this one does. */
class ChunkRow implements Row {
  constructor(
    readonly chunk: Chunk,
    readonly token: number,
  ) {}

  get activations(): Float32Array {
    return this.cutRow(this.chunk.activations[0]);
  }

  get atHooks(): Float32Array[] {
    return this.chunk.activations.map((all) => this.cutRow(all));
  }

  get featureIndices(): Uint32Array {
    const { features } = this.chunk;
    return features?.indices.subarray(features.offsets[this.token], features.offsets[this.token + 1]) ?? NO_INDICES;
  }

  get featureValues(): Float32Array {
    const { features } = this.chunk;
    return features?.values.subarray(features.offsets[this.token], features.offsets[this.token + 1]) ?? NO_VALUES;
  }

  get squaredError(): number {
    return this.chunk.features?.squaredErrors[this.token] ?? 0;
  }

  private cutRow(all: Float32Array): Float32Array {
    const width = all.length / this.chunk.tokens;
    return all.subarray(this.token * width, (this.token + 1) * width);
  }
}

/** The rows are views of the chunk's arrays, not copies. */
export function chunkToRows(chunk: Chunk): Row[] {
  return Array.from({ length: chunk.tokens }, (_, token) => new ChunkRow(chunk, token));
}

/**
 * Some of a chunk's rows, in arrays of their own. As views, they would keep alive the rows that were read only for their
 * sake, the padding, and the whole message that the chunk came in.
 */
export function detachRows(chunk: Chunk, start: number, end = chunk.tokens): Row[] {
  const rows = chunkToRows(chunk).slice(start, end);
  const isBare = chunk.activations.every(({ byteLength, buffer }) => byteLength === buffer.byteLength);
  if (isBare && rows.length === chunk.tokens) return rows;
  return rows.length > 0 ? chunkToRows(rowsToChunk(rows)) : [];
}

/** The reverse of {@link chunkToRows}, for at least one row. */
export function rowsToChunk(rows: readonly Row[]): Chunk & Required<Pick<Chunk, "features">> {
  const offsets = new Uint32Array(rows.length + 1);
  rows.forEach((row, token) => (offsets[token + 1] = offsets[token] + row.featureValues.length));
  function joined<Values extends Float32Array | Uint32Array>(
    Kind: new (length: number) => Values,
    getPart: (row: Row) => Values,
  ): Values {
    const whole = new Kind(rows.reduce((length, row) => length + getPart(row).length, 0));
    rows.reduce((at, row) => (whole.set(getPart(row), at), at + getPart(row).length), 0);
    return whole;
  }
  return {
    start: 0,
    tokens: rows.length,
    activations: rows[0].atHooks.map((_, hook) => joined<Float32Array>(Float32Array, (row) => row.atHooks[hook])),
    features: {
      offsets,
      indices: joined<Uint32Array>(Uint32Array, (row) => row.featureIndices),
      values: joined<Float32Array>(Float32Array, (row) => row.featureValues),
      squaredErrors: Float32Array.from(rows, (row) => row.squaredError),
    },
  };
}

/** The same, but rows that are all of one chunk are not copied. */
export function viewAsChunk(rows: readonly Row[]): Chunk {
  const [first] = rows;
  const isWhole =
    first instanceof ChunkRow &&
    rows.length === first.chunk.tokens &&
    rows.every((row, token) => row instanceof ChunkRow && row.chunk === first.chunk && row.token === token);
  return isWhole ? { ...first.chunk, start: 0 } : rowsToChunk(rows);
}

/** A feature's activation on a token, which is 0 where it does not fire. */
export function getFeatureActivation(row: Row, feature: number): number {
  const at = row.featureIndices.indexOf(feature);
  return at < 0 ? 0 : row.featureValues[at];
}

/** The same token with other features. */
export function withFeatures(row: Row, featureIndices: Uint32Array, featureValues: Float32Array): Row {
  const { activations, atHooks, squaredError } = row;
  return { activations, atHooks, featureIndices, featureValues, squaredError };
}
