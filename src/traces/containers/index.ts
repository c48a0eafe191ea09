import { closeSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../store/errors";
import { openScratchFile, ScratchWriter } from "../../store/scratch-file";
import { bareTextTurns, withPlainLineEndings } from "../bare-text";
import { LIMITS, TOO_LARGE } from "../limits";
import type { Mapping } from "../mapping";
import { turnsOfDialogue } from "../shapes/dialogue";
import { parseRenderedChat } from "../shapes/rendered";
import { TextFile } from "../shapes/row";
import { arrowContainer } from "./arrow";
import type { Container, Row } from "./container";
import { dumpContainer } from "./dump";
import { excelContainer } from "./excel";
import { inspectContainer } from "./inspect-archive";
import { jsonContainer } from "./json";
import { parquetContainer } from "./parquet";
import { isSavedDataset, savedDatasetContainer } from "./saved-dataset";
import { tableContainer } from "./table";
import { textContainer } from "./text";

const wholeText = textContainer(function* (reader, { file }) {
  const { start, end } = reader.region;
  if (end - start > LIMITS.rowBytes) throw new InputError(TOO_LARGE);
  const text = withPlainLineEndings(reader.decode(start, end));
  // The editor reads a `.trace` file in place, as it is typed, and so always as bare text.
  const chat =
    getExtension(file) === ".trace" ? undefined : (parseRenderedChat(text) ?? turnsOfDialogue(text.trimEnd()));
  yield { ...reader.locate(start), value: new TextFile(chat ?? bareTextTurns(text)) };
});

const CONTAINERS: Partial<Record<string, Container>> = {
  ".json": jsonContainer,
  ".jsonl": jsonContainer,
  ".ndjson": jsonContainer,
  ".traj": jsonContainer,
  ".csv": tableContainer,
  ".tsv": tableContainer,
  ".xlsx": excelContainer,
  ".parquet": parquetContainer,
  ".arrow": arrowContainer,
  ".feather": arrowContainer,
  ".eval": inspectContainer,
  ".safetensors": dumpContainer,
  ".trace": wholeText,
  ".txt": wholeText,
  ".md": wholeText,
  "": wholeText,
};

export function getExtension(file: string): string {
  return path.extname(file.toLowerCase().replace(/\.gz$/, ""));
}

export function hasContainer(file: string): boolean {
  return CONTAINERS[getExtension(file)] !== undefined;
}

export function isOneText(file: string): boolean {
  return CONTAINERS[getExtension(file)] === wholeText;
}

/** In such a file every object of a column has the same keys, with null for those that it lacked. */
export function isColumnar(file: string): boolean {
  return (
    isSavedDataset(file) || [parquetContainer, arrowContainer].some((one) => one === CONTAINERS[getExtension(file)])
  );
}

/** Runs a container on a file alone, outside of any index. */
export async function* readContainerRows(
  file: string,
  mapping: Mapping = {},
  container = getContainer(file),
): AsyncGenerator<Row> {
  const scratch = openScratchFile();
  try {
    yield* container({ file, mapping, scratch: new ScratchWriter(scratch), warn: () => undefined });
  } finally {
    closeSync(scratch);
  }
}

export function getContainer(file: string): Container {
  const container = isSavedDataset(file) ? savedDatasetContainer : CONTAINERS[getExtension(file)];
  if (container) return container;
  const known = Object.keys(CONTAINERS).filter(Boolean).join(", ");
  throw new InputError(`${getExtension(file)} is not a trace format. These are: ${known}`);
}
