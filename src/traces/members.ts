import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../store/errors";
import { isFolder, readFailure } from "../store/files";
import { getExtension, hasContainer } from "./containers";
import { findSavedDataset, isSavedDataset } from "./containers/saved-dataset";
import { isDumpFile } from "./dumps/dump";
import type { Mapping } from "./mapping";
import { compareNames } from "./names";

export interface LabelTable {
  readonly file: string;
  /** So that a dump has changed when its table has. */
  readonly modified: number;
}

/** One of the files that were opened together. */
export interface Member {
  readonly file: string;
  /** In a folder, its path from there, which its traces' ids start with. */
  readonly name?: string;
  readonly mapping: Mapping;
  /** Set where the encoding was named for this very call, and so cannot be out of date. */
  readonly isEncodingGiven?: boolean;
  /** Of a dump. */
  readonly table?: LabelTable;
}

/** A file or folder of traces, and all that users have said of its rows. */
export interface TraceSource {
  readonly path: string;
  /** By the absolute path of a file, or of a folder for all that it holds. */
  readonly stored?: readonly (readonly [string, Mapping])[];
  /** Takes precedence over what is stored. */
  readonly given?: Mapping;
  /** What a call says of a dump. What is stored takes precedence. */
  readonly assumed?: Pick<Mapping, "dumpModel" | "dumpAdapters" | "dumpHooks">;
}

/** Files that lie beside traces, and are not traces. */
const NOT_TRACES =
  /^\.|^(?:node_modules|(?:readme|licen[cs]e|requirements)\.(?:md|txt)|tracescope\.(?:json|\w+\.jsonl))$|\.(?:probe\.json|hits(?:\.\d+-of-\d+)?\.jsonl|safetensors\.json|reviews)$/i;

/** What `datasets` keeps beside its rows. */
const OF_DATASETS = /^(?:dataset_(?:dict|infos?)\.json|cache-[\da-f]{16}(?:_\d+_of_\d+)?\.arrow)$/;
const WEIGHTS = /^(?:(?:adapter_)?model(?:-\d+-of-\d+)?|sae(?:_weights)?)\.safetensors$/;
/** Excel's lock on a workbook that is open. */
const LOCK = /^~\$/;

/** These cannot be read, and are members so that this is said. */
const OTHER_DATA = /\.(?:zst|xz|bz2|zip|xls|ods)$/i;

/** In the folder of a dump, the table that needs no naming. */
const USUAL_TABLE = /^labels\.\w+$/i;

export function listMembers(source: TraceSource): Member[] {
  const all = listFiles(source);
  const [dumps, others] = [true, false].map((is) => all.filter(({ file }) => isDumpFile(file) === is));
  const { labelTable: named } = all[0].mapping;
  const tableFile = named ? path.resolve(named) : others.find(({ name = "" }) => USUAL_TABLE.test(name))?.file;
  const traceFiles = others.filter(({ file }) => file !== tableFile && path.resolve(file) !== tableFile);
  // An export, or a stray file of tensors, often lies beside traces.
  const foreign = dumps.filter(({ file }) => !existsSync(`${file}.json`));
  if (dumps.length === 0 || (traceFiles.length > 0 && foreign.length <= traceFiles.length)) {
    if (source.given?.labelTable) throw new InputError(`${source.path} is not a dump, so it takes no table of labels.`);
    return others;
  }
  const table =
    tableFile === undefined ? undefined : { file: tableFile, modified: getStamp({ file: tableFile }).modified };
  return dumps.map((member) => ({ ...member, table, mapping: { ...source.assumed, ...member.mapping } }));
}

function listFiles(source: TraceSource): Member[] {
  const only = isFolder(source.path) ? findSavedDataset(source.path) : source.path;
  const isEncodingGiven = source.given?.encoding !== undefined;
  if (only !== undefined) return [{ file: only, mapping: resolveMapping(only, source), isEncodingGiven }];
  const members = filesIn(source.path)
    .map((file) => ({
      file,
      name: path.relative(source.path, isSavedDataset(file) ? path.dirname(file) : file).replaceAll(path.sep, "/"),
      mapping: resolveMapping(file, source),
      isEncodingGiven,
    }))
    .sort((a, b) => compareNames(a.name, b.name));
  if (members.length === 0) throw new InputError(`${source.path}: the folder holds no file in a trace format.`);
  return members;
}

/** Links to folders are not followed, as they can lead in a circle. */
function filesIn(folder: string): string[] {
  const saved = findSavedDataset(folder);
  if (saved) return [saved];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if ([NOT_TRACES, OF_DATASETS, LOCK, WEIGHTS].some((pattern) => pattern.test(entry.name))) return [];
    if (entry.isDirectory()) return filesIn(file);
    const isData = (getExtension(file) && hasContainer(file)) || OTHER_DATA.test(file);
    return isData && statSync(file, { throwIfNoEntry: false })?.isFile() ? [file] : [];
  });
}

/** A file's own mapping takes precedence over its folder's. */
export function resolveMapping(file: string, { stored = [], given = {} }: Omit<TraceSource, "path">): Mapping {
  const absolute = path.resolve(file);
  const said = stored
    .filter(([place]) => absolute === place || absolute.startsWith(path.join(place, path.sep)))
    .sort(([a], [b]) => a.length - b.length)
    .map(([, mapping]) => mapping);
  return Object.fromEntries([...said, given].flatMap(Object.entries).filter(([, value]) => value !== undefined));
}

/** Changes whenever a member's content does. */
export function getStamp({ file }: Pick<Member, "file">): { inode: number; size: number; modified: number } {
  try {
    const { ino, size, mtimeMs } = statSync(file);
    return { inode: ino, size, modified: mtimeMs };
  } catch (error) {
    throw readFailure(file, error);
  }
}
