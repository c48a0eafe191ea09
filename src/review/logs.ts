/** The raters' logs: one file each, to which lines are only ever added. */
import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { appendDurably } from "../store/append";
import { InputError } from "../store/errors";
import { isFolder, readFailure } from "../store/files";
import { jsonIn, versionSchema } from "../store/json";
import { isFields } from "../traces/fields";
import { allowForDamage, type DamagedLine } from "./damage";
import { markForGit } from "./folder";
import { type Log, type StoredVote, voteSchema } from "./vote";

/** A comment, or what git writes around the two sides of a conflict, both of which are votes. */
const NO_VOTE = /^(?:#|\/\/|<{7}|={7}|>{7}|\|{7})/;

/** Every log in the folder counts, whatever its name, so that a sync program's "conflicted copy" loses nothing. */
export async function readVotes(folder: string): Promise<Log> {
  const names = isFolder(folder) ? (await readdir(folder)).filter((name) => /^[^.].*\.jsonl$/is.test(name)) : [];
  const logs = await Promise.all(names.sort().map((name) => readLog(path.join(folder, name))));
  return {
    votes: inOrder(logs.flatMap(({ votes }) => votes)),
    problems: logs.flatMap(({ problems }) => problems),
    doubts: logs.flatMap(({ doubts }) => doubts),
  };
}

export async function readLog(file: string): Promise<Log> {
  const votes: StoredVote[] = [];
  const damaged: DamagedLine[] = [];
  let bytes: Buffer;
  try {
    if (!(await stat(file)).isFile()) return { votes, problems: [], doubts: [] };
    bytes = await readFile(file);
  } catch (error) {
    throw readFailure(file, error);
  }
  if (getBOMEncoding(bytes)?.startsWith("utf-16"))
    throw new InputError(`${file} is UTF-16, and votes are added to it as UTF-8. Save it as UTF-8.`);
  // A line may be torn inside a character, so each is decoded alone.
  const lines = bytes
    .toString("latin1")
    .split(/\r?\n|\r/)
    .map((line) => Buffer.from(line, "latin1"));
  for (const [number, encoded] of lines.entries()) {
    const line = encoded.toString().trim();
    if (!line || NO_VOTE.test(line)) continue;
    const value = jsonIn(line);
    if (isFields(value) && typeof value.version === "number" && value.version > versionSchema.value)
      throw new InputError(`${file} has votes from a newer Trace Scope. Update it, so that none is left out.`);
    const { data: vote, error } = voteSchema.safeParse(value);
    const key = error?.issues[0].path.at(0);
    const fault = vote ? "is not UTF-8" : key ? `has no valid "${String(key)}"` : "is not a whole vote in JSON";
    if (vote && isUtf8(encoded)) votes.push(vote);
    else
      damaged.push({ text: line, place: votes.length, fault: `Line ${number + 1} of ${path.basename(file)} ${fault}` });
  }
  return allowForDamage(votes, damaged);
}

/** Votes that may have been replaced must not settle a label, here or with whoever gets them. */
export function checkNoDoubts({ doubts }: Pick<Log, "doubts">): void {
  if (doubts.length > 0) throw new InputError(doubts.join(" "));
}

export function getIdentity(vote: StoredVote): string {
  return JSON.stringify(voteSchema.parse(vote));
}

/** Each once. The order is the same on every machine, however the files were merged. */
export function inOrder(votes: readonly StoredVote[]): StoredVote[] {
  const distinct = [...new Map(votes.map((vote) => [JSON.stringify(vote), vote]))];
  distinct.sort(([a, first], [b, second]) => Date.parse(first.time) - Date.parse(second.time) || (a < b ? -1 : 1));
  return distinct.map(([, vote]) => vote);
}

/** Resolves once they are on the disk. They are all one rater's. */
export async function appendVotes(folder: string, votes: readonly StoredVote[]): Promise<void> {
  await markForGit(folder);
  await appendDurably(path.join(folder, getLogName(votes[0].rater)), votes.map(getIdentity));
}

/** A name that every file system takes. */
function getLogName(rater: string): string {
  const unsafe = /[<>:"/\\|?*%\p{Cc}]|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))./giu;
  return `${rater.replace(unsafe, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)}.jsonl`;
}
