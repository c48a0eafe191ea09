import { crc32 } from "node:zlib";
import type { AsyncBuffer, ColumnMetaData, FileMetaData, PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { sum } from "../../stats/summary";
import { LIMITS } from "../limits";

/**
 * Throws unless the pages of a row group are those that the file's footer describes. hyparquet takes them on trust,
 * and on bytes that have shifted it can take minutes, or give other values.
 */
export async function checkPages(file: AsyncBuffer, metadata: FileMetaData, group: number): Promise<void> {
  const footerStart = file.byteLength - 8 - metadata.metadata_length;
  for (const { meta_data: column } of metadata.row_groups.at(group)?.columns ?? []) {
    if (!column) continue;
    const start = Number(column.dictionary_page_offset || column.data_page_offset);
    const end = start + Number(column.total_compressed_size);
    if (!(start >= 0 && end <= footerStart) || !arePagesValid(column, await file.slice(start, end)))
      throw new Error(`the column "${column.path_in_schema.join(".")}" is damaged`);
  }
}

function arePagesValid(column: ColumnMetaData, bytes: ArrayBuffer): boolean {
  const reader = { view: new DataView(bytes), offset: 0 };
  let missing = Number(column.num_values);
  while (missing > 0) {
    const header = parquetHeader(reader);
    const { compressed_page_size: size, crc, data_page_header, data_page_header_v2 } = header;
    const count = (data_page_header ?? data_page_header_v2)?.num_values ?? 0;
    if (!fitIn(bytes.byteLength, reader.offset, size) || !fitIn(missing, count) || !isSound(header)) return false;
    if (crc !== undefined && crc >>> 0 !== crc32(new Uint8Array(bytes, reader.offset, size))) return false;
    reader.offset += size;
    missing -= count;
  }
  return true;
}

/** hyparquet allocates what a header says, and where a length is missing it reads one byte for ever. */
function isSound(header: PageHeader): boolean {
  const { uncompressed_page_size: unpacked, dictionary_page_header: dictionary, data_page_header_v2: v2 } = header;
  return (
    fitIn(LIMITS.rowGroupBytes, unpacked) &&
    // A value takes at least a bit.
    (!dictionary || fitIn(8 * unpacked, dictionary.num_values)) &&
    (!v2 ||
      (fitIn(v2.num_values, v2.num_nulls) &&
        fitIn(header.compressed_page_size, v2.repetition_levels_byte_length, v2.definition_levels_byte_length)))
  );
}

/** False too for a part that is negative, or that a damaged header lacks. */
function fitIn(whole: number, ...parts: number[]): boolean {
  return parts.every((part) => Number.isInteger(part) && part >= 0) && sum(parts) <= whole;
}
