/** JSON Patch (RFC 6902), on copies, so that the document's earlier states stay as they were. */
import { TraceError } from "../../store/errors";
import { isFields } from "../fields";

type Change = "add" | "replace" | "remove";

export function applyPatch(document: unknown, patch: readonly unknown[]): unknown {
  return patch.reduce<unknown>((state, step) => {
    // Pydantic writes `from_`, as `from` is a word of Python's.
    const { op, path, from_, from = from_, value } = isFields(step) ? step : {};
    if (op === "add" || op === "replace" || op === "remove") return change(state, parsePointer(path), op, value);
    if (op === "test") return state;
    if (op !== "copy" && op !== "move") throw new TraceError("it has a patch that is not a JSON Patch");
    const taken = parsePointer(from).reduce(getMember, state);
    return change(
      op === "move" ? change(state, parsePointer(from), "remove") : state,
      parsePointer(path),
      "add",
      taken,
    );
  }, document);
}

function parsePointer(pointer: unknown): string[] {
  const keys = String(pointer).split("/").slice(1);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function getMember(holder: unknown, key: string): unknown {
  if (typeof holder === "object" && holder && Object.hasOwn(holder, key)) return Reflect.get(holder, key);
  throw new TraceError(`it has a patch for "${key}", which is not there`);
}

function change(holder: unknown, keys: readonly string[], kind: Change, value?: unknown): unknown {
  if (keys.length === 0) return value;
  const [key, ...deeper] = keys;
  if (deeper.length > 0) return change(holder, [key], "replace", change(getMember(holder, key), deeper, kind, value));
  const added = kind === "remove" ? [] : [value];
  if (isFields(holder)) {
    const others = Object.entries(holder).filter(([name]) => name !== key);
    return Object.fromEntries([...others, ...added.map((member) => [key, member] as const)]);
  }
  const list: readonly unknown[] = Array.isArray(holder) ? holder : [];
  if (kind === "add" && (key === "-" || key === String(list.length))) return [...list, value];
  getMember(list, key);
  return list.toSpliced(Number(key), Number(kind !== "add"), ...added);
}
