/** Inspect's `.eval`: a zip with a JSON file for each sample, or, for a large sample, a folder of them. */
import { buffer } from "node:stream/consumers";
import { crc32, inflateRawSync } from "node:zlib";
import type { Entry, ZipFile } from "yauzl";
import { InputError, getErrorMessage } from "../../store/errors";
import { parseLooseJson } from "../../store/json";
import { decodeText } from "../../store/text";
import { openZip } from "../../store/zip";
import { type Fields, isFields } from "../fields";
import { checkUnpacked, LIMITS, TOO_LARGE } from "../limits";
import { compareNames } from "../names";
import type { Container } from "./container";
import { unzstd } from "./unzstd";

const SAMPLE = /^samples\/((.+)_epoch_(\d+))(?:\.json|\/sample\.json)$/;

const UNPACKERS: Partial<Record<number, (packed: Buffer, length: number) => Buffer>> = {
  0: (packed) => packed,
  8: (packed, length) => inflateRawSync(packed, { maxOutputLength: Math.max(length, 1) }),
  93: unzstd,
};

export const inspectContainer: Container = async function* ({ file }) {
  const zip = await openZip(file).catch((error: unknown) => {
    throw new InputError(`it is not a whole Inspect log (${getErrorMessage(error)})`);
  });
  try {
    // A sample that was run again is in the zip twice, and the later one counts.
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
    const total = (size: "compressedSize" | "uncompressedSize") =>
      [...entries.values()].reduce((sum, entry) => sum + entry[size], 0);
    checkUnpacked(total("uncompressedSize"), total("compressedSize"));

    const samples = [...entries]
      .flatMap(([name, entry]) => {
        const [, folder, id, epoch] = SAMPLE.exec(name) ?? [];
        return folder ? [{ entry, folder, id, epoch: Number(epoch) }] : [];
      })
      .sort((a, b) => a.epoch - b.epoch || compareNames(a.id, b.id));
    for (const [index, { entry, folder }] of samples.entries()) {
      const progress = index / samples.length;
      yield await readSample(zip, entries, entry, `samples/${folder}/`).then(
        (value) => ({ progress, value }),
        (error: unknown) => ({ progress, problem: `${entry.fileName}: ${getErrorMessage(error)}` }),
      );
    }
  } finally {
    zip.close();
  }
};

/** A sample that is kept in chunks is put together as one with a pool of messages. */
async function readSample(
  zip: ZipFile,
  entries: ReadonlyMap<string, Entry>,
  entry: Entry,
  folder: string,
): Promise<unknown> {
  const sample = await readMember(zip, entry);
  if (!isFields(sample) || !("message_refs" in sample)) return sample;
  const sequence = async (name: string) => {
    const getStart = ({ fileName }: Entry) => parseInt(fileName.slice(`${folder}${name}/`.length));
    // Beside the chunks of events lie their statistics.
    const chunks = [...entries.values()].filter(
      (chunk) => chunk.fileName.startsWith(`${folder}${name}/`) && !Number.isNaN(getStart(chunk)),
    );
    const items = await Promise.all(
      chunks.sort((a, b) => getStart(a) - getStart(b)).map((chunk) => readMember(zip, chunk)),
    );
    return items.flat();
  };
  const metadata = entries.get(`${folder}metadata.json`);
  return {
    ...sample,
    messages: [],
    metadata: metadata && (await readMember(zip, metadata)),
    events: await sequence("events"),
    events_data: { messages: await sequence("messages") },
    attachments: Object.fromEntries((await sequence("attachments")).entries()),
  } satisfies Fields;
}

async function readMember(zip: ZipFile, entry: Entry): Promise<unknown> {
  const { compressionMethod, compressedSize, uncompressedSize } = entry;
  const unpack = UNPACKERS[compressionMethod];
  if (!unpack) throw new Error(`it is packed by method ${compressionMethod}, which is neither deflate nor zstd`);
  if (Math.max(compressedSize, uncompressedSize) > LIMITS.rowBytes) throw new Error(TOO_LARGE);
  const packed = await buffer(await zip.openReadStreamPromise(entry, { decodeFileData: false }));
  const bytes = unpack(packed, uncompressedSize);
  if (crc32(bytes) !== entry.crc32) throw new Error("it is damaged");
  return parseLooseJson(decodeText(bytes));
}
