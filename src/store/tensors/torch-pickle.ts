/** What torch's names stand for in a pickle. */
import * as z from "zod";
import type { Member } from "../zip";
import { type Entry, getKind, skip } from "./entry";

const STORAGES = new Map([
  ["torch.DoubleStorage", "F64"],
  ["torch.FloatStorage", "F32"],
  ["torch.HalfStorage", "F16"],
  ["torch.BFloat16Storage", "BF16"],
  ["torch.LongStorage", "I64"],
  ["torch.IntStorage", "I32"],
  ["torch.ShortStorage", "I16"],
  ["torch.CharStorage", "I8"],
  ["torch.BoolStorage", "BOOL"],
  ["torch.ByteStorage", "U8"],
]);

/** The raw values that tensors are views of. A pickle only names them. */
export class TorchStorage {
  /** Set once it is known where they lie. */
  member?: Member;

  constructor(readonly dtype: string) {}

  get bytesPerValue(): number {
    return getKind(this.dtype)?.bytes ?? 1;
  }
}

const count = z.int().nonnegative();
const idSchema = z.tuple([z.literal("storage"), z.string(), z.string()], z.unknown());
const tensorSchema = z.tuple([z.instanceof(TorchStorage), count, z.array(count), z.array(count)], z.unknown());

export class TorchTensor {
  private readonly view: z.output<typeof tensorSchema>;

  /** @param args Those of `_rebuild_tensor_v2`. */
  constructor(args: unknown[]) {
    this.view = tensorSchema.parse(args);
  }

  /** Throws where the file does not hold its values. */
  locate(): Entry {
    const [{ member, dtype, bytesPerValue }, offset, shape, strides] = this.view;
    if (!member || strides.length !== shape.length) throw new Error("a tensor's storage is missing");
    const skipped = offset * bytesPerValue;
    return { place: skip(member.place, skipped), available: member.length - skipped, dtype, shape, strides };
  }
}

/** The storage that a persistent id names. It is added to `storages`, by its key, when it is first named. */
export function findStorage(id: unknown, storages: Map<string, TorchStorage>): TorchStorage {
  const [, type, key] = idSchema.parse(id);
  const dtype = STORAGES.get(type);
  if (!dtype) throw new Error(`a tensor is kept in a ${type}, which is not read`);
  const storage = storages.get(key) ?? new TorchStorage(dtype);
  storages.set(key, storage);
  return storage;
}
