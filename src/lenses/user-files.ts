/** Reads users' files that hold no traces, such as rubrics and predictions, in the encoding that they have named. */
import { readFile } from "node:fs/promises";
import { InputError } from "../store/errors";
import { readFailure } from "../store/files";
import { chooseEncoding, DecodingError, decodeText, isUtf8BeyondAscii } from "../store/text";
import { NAME_THE_ENCODING, NOT_TEXT, OutdatedEncoding, Undecodable } from "../traces/mapping";
import { resolveMapping } from "../traces/members";
import { readRows } from "../traces/read-rows";
import { storedMappings, WORKSPACE_FILE } from "./workspace";

/** Set for a file that is a command's argument. `--encoding` says nothing of those that come with an option. */
export interface ArgumentOptions {
  readonly textEncoding?: string;
}

const NAME_IT_IN_AN_ENTRY =
  `Save it as UTF-8, or give it an "encoding" under "files" in ${WORKSPACE_FILE}, ` +
  'as "Choose the Encoding" does in the editor. --encoding is only for the files that are a command\'s arguments';

export async function readUserText(file: string): Promise<string> {
  const [bytes, encoding] = await Promise.all([
    readFile(file).catch((error: unknown) => Promise.reject(readFailure(file, error))),
    findStoredEncoding(file),
  ]);
  try {
    const chosen = chooseEncoding(bytes, encoding);
    if (chosen !== "utf-8" && isUtf8BeyondAscii([bytes])) throw new OutdatedEncoding(chosen);
    const text = decodeText(bytes, encoding);
    if (text.slice(0, 4).includes("\0")) throw new Undecodable(NOT_TEXT);
    return text;
  } catch (error) {
    throw explain(error instanceof DecodingError ? new Undecodable(error.message) : error, file);
  }
}

export async function readUserRows<Item>(
  file: string,
  getItem: Parameters<typeof readRows<Item>>[1],
  asArgument?: ArgumentOptions,
): ReturnType<typeof readRows<Item>> {
  const encoding = asArgument?.textEncoding ?? (await findStoredEncoding(file));
  const isEncodingStored = asArgument?.textEncoding === undefined;
  return readRows(file, getItem, { encoding, isEncodingStored }).catch((error: unknown) => {
    throw explain(error, file, asArgument && NAME_THE_ENCODING);
  });
}

/** The language server, like a command, runs in its workspace's folder. */
async function findStoredEncoding(file: string): Promise<string | undefined> {
  return resolveMapping(file, { stored: await storedMappings(file, process.cwd()) }).encoding;
}

function explain(error: unknown, file: string, advice = NAME_IT_IN_AN_ENTRY): unknown {
  if (error instanceof OutdatedEncoding) return new InputError(`${file}: ${error.message}.`);
  return error instanceof Undecodable ? new InputError(`${file}: ${error.fault}. ${advice}.`) : error;
}
