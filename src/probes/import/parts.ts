import path from "node:path";
import * as z from "zod";
import { IMPORT_EXTENSIONS } from "../../protocol/import";
import { InputError, getErrorMessage } from "../../store/errors";
import { readJson } from "../../store/json";
import { type Run, UNNAMED } from "../../store/tensors/entry";
import { readNpyPickle } from "../../store/tensors/npz";
import { NumpyArray, PythonObject } from "../../store/tensors/numpy-pickle";
import { parseSavedValue, readSavedValue, UnreadContent } from "../../store/tensors/saved-value";
import { valueCount } from "../../store/tensors/tensor";
import { CHECK_THE_FILE, TensorIndex } from "../../store/tensors/tensor-index";
import { TorchTensor } from "../../store/tensors/torch-pickle";
import { type Classifier, readEstimator, isOfScikitLearn, type Scaler } from "./scikit-learn";

export interface Numbers {
  readonly kind: "numbers";
  readonly shape: readonly number[];
  /** Row by row, and only on demand, since the file may be a whole checkpoint. */
  readonly read: (run?: Run) => readonly number[];
}

/** Something in a file that a probe may be made of. */
export type Part = Classifier | Scaler | Numbers;

/** By key. The keys of nested dicts are joined with dots. */
export type Parts = ReadonlyMap<string, Part>;

const PICKLES = [".pkl", ".pickle", ".joblib", ".pt", ".pth"];
const DEEPEST = 20;
/** Where a torch module keeps what its `state_dict` gives. */
const MODULE_STATE = ["_parameters", "_buffers", "_modules"];

export async function readParts(file: string): Promise<Parts> {
  const extension = path.extname(file);
  if (extension === ".json") return findParts(await readJson(file, z.unknown()), file);
  if (!IMPORT_EXTENSIONS.includes(extension.slice(1)))
    throw new InputError(`Cannot import ${file}: its name has to end in .${IMPORT_EXTENSIONS.join(", .")} or .json.`);
  try {
    if (PICKLES.includes(extension)) return findParts(await readSavedValue(file), file);
    const pickle = extension === ".npy" ? await readNpyPickle(file) : undefined;
    if (pickle) return findParts(parseSavedValue(pickle), file);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const reason = error instanceof z.ZodError ? "its pickle is malformed" : getErrorMessage(error);
    const advice =
      error instanceof UnreadContent
        ? "Save the weights alone, as tensors, NumPy arrays or a scikit-learn estimator."
        : CHECK_THE_FILE;
    throw new InputError(`Cannot read ${file}: ${reason}. ${advice}`);
  }
  const index = await TensorIndex.open(file, [file]);
  return new Map(index.names.map((name) => [name, wrapTensor(index, name)]));
}

function findParts(root: unknown, file: string): Parts {
  const parts = new Map<string, Part>();
  // A pickle can hold one dict or list any number of times, even inside itself.
  const walked = new Set();
  function walk(value: unknown, keys: readonly string[]): void {
    if (walked.has(value)) return;
    const key = keys.length > 0 ? keys.join(".") : UNNAMED;
    const part =
      value instanceof TorchTensor ? wrapTensor(TensorIndex.hold(file, key, value.locate()), key) : toPart(value);
    if (part && parts.has(key))
      throw new InputError(`${file} has two values under "${key}". Save them under different keys.`);
    if (part) parts.set(key, part);
    else if (keys.length < DEEPEST) {
      walked.add(value);
      // `np.save` wraps a dict in an array that has no axes.
      if (value instanceof NumpyArray && value.shape.length === 0) walk(value.values?.[0], keys);
      else for (const [name, child] of getChildren(value)) walk(child, [...keys, spellKey(name)]);
    }
  }
  walk(root, []);
  return parts;
}

/** A tuple, such as a layer and a position, is joined with commas. */
function spellKey(key: unknown): string {
  const items: readonly unknown[] = Array.isArray(key) ? key : [key];
  return items.map((item) => (typeof item === "object" && item ? "…" : String(item))).join();
}

function wrapTensor(index: TensorIndex, name: string): Numbers {
  return { kind: "numbers", shape: index.getShape(name), read: (run) => index.readExactly(name, run) };
}

function toPart(value: unknown): Part | undefined {
  if (value instanceof PythonObject) return isOfScikitLearn(value.type) ? readEstimator(value) : undefined;
  if (value instanceof NumpyArray) return toNumbers(value.values ?? [], value.shape);
  return Array.isArray(value) ? toNumbers(value, [value.length]) : toNumbers([value], []);
}

function toNumbers(values: readonly unknown[], shape: readonly number[]): Numbers | undefined {
  if (values.length === 0 || values.length !== valueCount(shape) || !values.every((value) => typeof value === "number"))
    return undefined;
  const read = (run?: Run) =>
    run ? Array.from({ length: run.count }, (_, at) => values[run.first + at * run.stride]) : values;
  return { kind: "numbers", shape, read };
}

/** An object of the author's own class is read as the dict of its attributes. */
function getChildren(value: unknown): Iterable<[unknown, unknown]> {
  if (value instanceof Map || Array.isArray(value)) return value.entries();
  if (value instanceof NumpyArray) return value.shape.length === 1 ? getChildren(value.values) : [];
  if (value instanceof PythonObject) {
    const ofModule = MODULE_STATE.map((name) => value.attribute(name));
    if (ofModule.every((state) => state instanceof Map))
      return ofModule.flatMap((state: Map<unknown, unknown>) => [...state]);
    return value.state instanceof Map ? value.state.entries() : [];
  }
  return typeof value === "object" && value && Object.getPrototypeOf(value) === Object.prototype
    ? Object.entries(value)
    : [];
}

export function describePart(part: Part): string {
  if (part.kind === "classifier") return `a classifier of ${part.weights.length} inputs`;
  if (part.kind === "scaler") return "a scaler";
  return part.shape.length === 0 ? "a number" : `an array of shape [${part.shape.join(", ")}]`;
}
