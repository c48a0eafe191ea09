/** JSON with typed arrays in it, as two records. The arrays come back as views of the second, so nothing is copied. */

const KINDS = { Uint8Array, Uint16Array, Uint32Array, Float32Array };

interface Stub {
  readonly typed: keyof typeof KINDS;
  readonly at: number;
  readonly length: number;
}

const ALIGNMENT = 4;
const padding = (bytes: number) => -bytes & (ALIGNMENT - 1);

/** The arrays' record comes first, in parts that are not copied. It has to be read back at a multiple of four bytes. */
export function packTypedJson(value: unknown): [arrays: Uint8Array[], json: Buffer] {
  const parts: Uint8Array[] = [];
  let at = 0;
  const json = JSON.stringify(value, (_, part: unknown) => {
    if (!ArrayBuffer.isView(part)) return part;
    const { buffer, byteOffset, byteLength, length } = part as Uint8Array;
    const stub = { typed: part.constructor.name, at, length };
    parts.push(new Uint8Array(buffer, byteOffset, byteLength), new Uint8Array(padding(byteLength)));
    at += byteLength + padding(byteLength);
    return stub;
  });
  return [parts, Buffer.from(json)];
}

export function unpackTypedJson([arrays, json]: readonly Buffer[]): unknown {
  // By hand, as a reviver makes JSON.parse several times slower.
  function revived(part: unknown): unknown {
    if (typeof part !== "object" || part === null) return part;
    if ("typed" in part) {
      const { typed, at, length } = part as Stub;
      return new KINDS[typed](arrays.buffer as ArrayBuffer, arrays.byteOffset + at, length);
    }
    const members = part as Record<string, unknown>;
    for (const key of Object.keys(members)) members[key] = revived(members[key]);
    return members;
  }
  return revived(JSON.parse(json.toString()));
}
