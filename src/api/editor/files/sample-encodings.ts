import { closeSync } from "node:fs";
import { URI } from "vscode-uri";
import type { SampleEncodings } from "../../../protocol/files";
import { readRegion } from "../../../store/byte-reader";
import { openToRead } from "../../../store/files";
import { decodeChunks } from "../../../store/text";
import { listMembers } from "../../../traces/members";
import type { RequestHandlerFn } from "../context";

const COMMON_ENCODINGS = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  shift_jis: "Japanese",
  "euc-jp": "Japanese",
  gb18030: "Simplified Chinese, with GBK",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  "windows-1258": "Vietnamese",
  "windows-874": "Thai",
  macintosh: "Western European on a Mac",
  "utf-16le": "Unicode without a byte order mark",
  "utf-16be": "Unicode without a byte order mark",
};

const HEAD_BYTES = 1 << 18;

/** It stays within one value, so that it shows a rater no label. */
const FIRST_ACCENT = /[^",;|\t\r\n]{0,30}\P{ASCII}[^",;|\t\r\n]{0,50}/u;

export const sampleEncodings: RequestHandlerFn<typeof SampleEncodings> = (_, { uri }) => {
  const [{ file }] = listMembers({ path: URI.parse(uri).fsPath });
  const head = /\.gz$/i.test(file) ? Buffer.alloc(0) : readHead(file);
  const samples = Object.entries(COMMON_ENCODINGS).flatMap(([encoding, script]) => {
    try {
      // The head may end inside a character, so the decoder is not asked to finish.
      const [text] = decodeChunks(() => [head], encoding);
      return { encoding, script, sample: FIRST_ACCENT.exec(text)?.[0] };
    } catch {
      return [];
    }
  });
  return Promise.resolve(samples);
};

function readHead(file: string): Buffer {
  const fd = openToRead(file);
  try {
    return readRegion({ fd, start: 0, end: HEAD_BYTES });
  } finally {
    closeSync(fd);
  }
}
