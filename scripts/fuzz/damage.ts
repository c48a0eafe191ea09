/** Ways to spoil a file. Each draws only from the `Random` that it is given, so a seed gives the same file again. */
import { deflateSync, gunzipSync, gzipSync, inflateSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import type { Random } from "../../src/stats/random";
import { range } from "../../src/stats/summary";

export interface Damaged {
  readonly bytes: Buffer;
  /** Set where lengths and checksums were made to fit, so that the damage reaches the parser behind them. */
  readonly isResealed?: boolean;
}

export const pickOne = <Item>(random: Random, items: readonly Item[]): Item => items[random.below(items.length)];

/** What means something to one of the parsers. */
const WORDS = [
  ...Array.from("\"'\\[]{}(),:;|#-0\t\r\n\0"),
  ...["/*", "//", "\r\n", "\xEF\xBB\xBF", "\xE9", "\\ud800", "\\U99999999", "NaN", "1e999", "99999999999999999999"],
  ...["<think>", "</think>", "<|im_start|>", "<|im_end|>", "\\n\\nHuman:", "attachment://"],
  ...["\xFF\xFF\xFF\xFF", "\xFF\xFF\xFF\x7F", "\0\0\0\0", "h\x01", "\x85", "\x94", "R", "b"],
].map((word) => Buffer.from(word, "latin1"));

const VALUES: unknown[] = [
  ...[null, true, 0, -1, 1, 2, 0.5, 2 ** 31, 2 ** 53, 1e300, "", " ", "1", "constructor", "__proto__", "toString"],
  ...[[], [[]], [null], [0, 2 ** 31], {}, { toString: 1 }, { length: 2 ** 31 }, "[{'role': 'user'", "[".repeat(5000)],
];

/** Headers lie at the start of a file and directories at its end, so those are hit more often. */
function placeIn(random: Random, { length }: Buffer): number {
  const near = random.below(Math.min(length, 400));
  return pickOne(random, [near, Math.max(length - 1 - near, 0), random.below(length), random.below(length)]);
}

function damageBytes(random: Random, bytes: Buffer): Buffer {
  const [at, word] = [placeIn(random, bytes), pickOne(random, WORDS)];
  const piece = bytes.subarray(placeIn(random, bytes)).subarray(0, 1 + random.below(60));
  const splice = (removed: number, added: Uint8Array) =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
  const flood = (unit: Buffer) => Buffer.alloc(unit.length * 2 ** random.below(14), unit);
  return pickOne(random, [
    () => splice(1, Uint8Array.of(bytes[at] ^ (1 << random.below(8)))),
    () => splice(1, Uint8Array.of(random.below(256))),
    () => splice(word.length, word),
    () => splice(0, word),
    () => splice(0, piece),
    () => splice(0, flood(pickOne(random, [word, piece]))),
    () => splice(piece.length, Buffer.alloc(0)),
    () => bytes.subarray(0, at),
  ])();
}

/** Drops or renames one member, or gives it an odd value or that of another member. */
function damageValue(random: Random, root: unknown): unknown {
  const slotsIn = (value: unknown): [object, string][] =>
    typeof value === "object" && value
      ? Object.entries(value).flatMap(([key, inner]) => [[value, key] as [object, string], ...slotsIn(inner)])
      : [];
  const top = { root };
  const slots = slotsIn(top);
  const [[owner, key], [other, otherKey]] = [pickOne(random, slots), pickOne(random, slots)];
  const [own, others, odd] = [
    Reflect.get(owner, key),
    Reflect.get(other, otherKey),
    pickOne(random, VALUES),
  ] as unknown[];
  const set = (name: string, value: unknown) =>
    Object.defineProperty(owner, name, { value: structuredClone(value), enumerable: true, configurable: true });
  pickOne<() => unknown>(random, [
    () => Reflect.deleteProperty(owner, key),
    () => set(pickOne(random, [otherKey, otherKey, "__proto__", "constructor"]), own),
    () => set(key, others),
    () => set(key, odd),
    () => set(key, odd),
  ])();
  return top.root ?? null;
}

/** Throws where the text is neither JSON nor JSON Lines. */
function damageJson(random: Random, text: string): Buffer {
  const documents = /^\{.*\}\n\{/.test(text) ? text.trimEnd().split("\n") : [text];
  const at = random.below(documents.length);
  return Buffer.from(documents.with(at, JSON.stringify(damageValue(random, JSON.parse(documents[at])))).join("\n"));
}

/** Throws where the file has no inside that is known here. */
function damageInside(random: Random, bytes: Buffer): Buffer {
  const inside = (content: Uint8Array) => damage(random, Buffer.from(content)).bytes;
  const start = bytes.toString("hex", 0, 9);
  if (start.startsWith("1f8b")) return gzipSync(inside(gunzipSync(bytes)));
  if (start.startsWith("78")) return deflateSync(inside(inflateSync(bytes)));
  if (start.startsWith("504b")) {
    const members = unzipSync(bytes);
    const name = pickOne(
      random,
      Object.keys(members).filter((member) => /\.(?:pkl|npy)$|^samples|^xl\/(?!theme)/.test(member)),
    );
    const options = { level: pickOne(random, [0, 1] as const), mtime: "2000-01-02" };
    return Buffer.from(zipSync({ ...members, [name]: inside(members[name]) }, options));
  }
  if (!start.endsWith("000000007b")) return damageJson(random, bytes.toString());
  const dataStart = 8 + bytes.readUInt32LE();
  const [length, header] = [Buffer.alloc(8), inside(bytes.subarray(8, dataStart))];
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, header, bytes.subarray(dataStart)]);
}

export function damage(random: Random, original: Buffer): Damaged {
  const repeated = (step: typeof damageBytes) =>
    range(pickOne(random, [1, 1, 2, 3])).reduce((bytes) => step(random, bytes), original);
  try {
    if (random.below(2)) return { bytes: repeated(damageInside), isResealed: true };
  } catch {
    // Its bytes are all there is to damage.
  }
  return { bytes: repeated(damageBytes) };
}
