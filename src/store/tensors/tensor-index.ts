import { realpath } from "node:fs/promises";
import path from "node:path";
import { ZodError } from "zod";
import { InputError, getErrorMessage } from "../errors";
import {
  columnMajorStrides,
  type Contents,
  type Entry,
  computeExtent,
  hasStrides,
  getKind,
  rowMajorStrides,
  type Run,
  UNNAMED,
  unpack,
  unpackExactly,
} from "./entry";
import { readNpy, readNpz } from "./npz";
import { readSafetensors } from "./safetensors";
import { UnreadContent } from "./saved-value";
import { BYTES_PER_VALUE, type FloatType, heldTensor, type StoredTensor, valueCount } from "./tensor";
import { readTorch } from "./torch";

export const CHECK_THE_FILE = "Check that it is whole, and not a Git LFS pointer.";

const READERS: Partial<Record<string, (file: string) => Promise<Contents>>> = {
  ".safetensors": readSafetensors,
  ".npy": readNpy,
  ".npz": readNpz,
  ".pt": readTorch,
  ".pth": readTorch,
  ".bin": readTorch,
};

/** The named tensors of one or several files. Only what describes them is kept. */
export class TensorIndex {
  private readonly taken = new Set<string>();

  private constructor(
    readonly source: string,
    private readonly entries: ReadonlyMap<string, Entry>,
    /** What a pickle holds other than tensors. */
    readonly values: ReadonlyMap<string, unknown>,
  ) {}

  /** @param source Names the files in messages. */
  static async open(source: string, files: readonly string[]): Promise<TensorIndex> {
    const all = await Promise.all(files.map(readContents));
    return new TensorIndex(
      source,
      new Map(all.flatMap(({ entries }) => [...entries])),
      new Map(all.flatMap(({ values = [] }) => [...values])),
    );
  }

  /** For a tensor that was found inside another value. */
  static hold(source: string, name: string, entry: Entry): TensorIndex {
    return new TensorIndex(source, new Map([[name, entry]]), new Map());
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  has(name: string): boolean {
    return this.entries.has(name);
  }

  getShape(name: string): readonly number[] {
    return this.described(name).shape;
  }

  getSize(name: string): number {
    return valueCount(this.entry(name).shape);
  }

  get(name: string, shape: readonly number[]): StoredTensor {
    const entry = this.entry(name);
    if (entry.shape.join() !== shape.join()) {
      throw this.problem(name, `has shape [${entry.shape.join(", ")}], where [${shape.join(", ")}] is expected`);
    }
    if (/^[IU]/.test(entry.dtype)) throw this.problem(name, `is ${entry.dtype}, not floating point`);
    if (Object.hasOwn(BYTES_PER_VALUE, entry.dtype)) {
      const tensor = { place: entry.place, type: entry.dtype as FloatType, shape };
      if (hasStrides(entry, rowMajorStrides(shape))) return tensor;
      if (shape.length === 2 && hasStrides(entry, columnMajorStrides(shape))) return { ...tensor, isColumnMajor: true };
    }
    return heldTensor(unpack(entry), shape);
  }

  /** The values of a small tensor. */
  read(name: string): Float32Array {
    return unpack(this.entry(name));
  }

  readExactly(name: string, run?: Run): number[] {
    return unpackExactly(this.entry(name), run);
  }

  /** A tensor that no one asked for may be a part of the maths that is being left out. */
  refuseUnused(harmless: readonly string[] = []): void {
    const unused = this.names.find((name) => !this.taken.has(name) && !harmless.includes(name));
    if (unused) throw this.problem(unused, "is not supported");
  }

  private described(name: string): Entry {
    const entry = this.entries.get(name);
    if (!entry) throw new InputError(`${this.source} has no tensor "${name}".`);
    return entry;
  }

  private entry(name: string): Entry {
    const entry = this.described(name);
    const kind = getKind(entry.dtype);
    if (!kind) throw this.problem(name, `is ${entry.dtype}, which is not supported`);
    if (Math.max(computeExtent(entry), valueCount(entry.shape)) * kind.bytes > entry.available)
      throw this.problem(name, "is too short for its shape");
    this.taken.add(name);
    return entry;
  }

  private problem(name: string, what: string): InputError {
    return new InputError(`${this.source}: the tensor ${name === UNNAMED ? "" : `"${name}" `}${what}.`);
  }
}

async function readContents(link: string): Promise<Contents> {
  try {
    const read = READERS[path.extname(link)];
    if (!read) throw new Error(`it is none of ${Object.keys(READERS).join(", ")}`);
    return await read(await realpath(link));
  } catch (error) {
    const reason =
      error instanceof ZodError || error instanceof SyntaxError ? "its header is malformed" : getErrorMessage(error);
    const advice = error instanceof UnreadContent ? "Save a state dict of tensors alone." : CHECK_THE_FILE;
    throw new InputError(`Cannot read the tensors in ${link}: ${reason}. ${advice}`);
  }
}
