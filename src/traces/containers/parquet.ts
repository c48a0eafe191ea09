import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError, getErrorMessage } from "../../store/errors";
import { formatBytes } from "../../store/units";
import { LIMITS } from "../limits";
import type { Container } from "./container";
import { convertToJson } from "./json-values";
import { checkPages } from "./parquet-pages";

export const parquetContainer: Container = async function* ({ file: name }) {
  const refuse = (error: unknown) =>
    Promise.reject(new InputError(`it cannot be read as Parquet (${getErrorMessage(error)})`));
  const file = await asyncBufferFromFile(name);
  const metadata = await parquetMetadataAsync(file).catch(refuse);
  let rowStart = 0;
  await checkPages(file, metadata, 0).catch(refuse);
  for (const [number, group] of metadata.row_groups.entries()) {
    if (group.total_byte_size > LIMITS.rowGroupBytes || group.num_rows > LIMITS.traces)
      throw new InputError(
        `a row group is over ${formatBytes(LIMITS.rowGroupBytes)}. Save it with a smaller row_group_size`,
      );
    // Bytes that a group has lost or gained show only in the next.
    await checkPages(file, metadata, number + 1).catch(refuse);
    const rowEnd = rowStart + Number(group.num_rows);
    const rows = await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }).catch(refuse);
    for (const row of rows) yield { value: convertToJson(row), progress: rowStart++ / Number(metadata.num_rows) };
  }
};
