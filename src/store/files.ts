import { randomInt } from "node:crypto";
import { existsSync, openSync, rmSync, statSync } from "node:fs";
import { chmod, chown, mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import onExit from "signal-exit";
import { getErrorCode, InputError, isCancellation, getErrorMessage } from "./errors";
import { decodeText, DecodingError } from "./text";

const READ_FAILURES: Partial<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "you have no permission to read it",
  ERR_STRING_TOO_LONG: "it is over 512 MB. Split it into smaller files",
};

export async function readText(file: string): Promise<string> {
  try {
    return decodeText(await readFile(file));
  } catch (error) {
    throw readFailure(file, error);
  }
}

export function openToRead(file: string): number {
  try {
    return openSync(file, "r");
  } catch (error) {
    throw readFailure(file, error);
  }
}

export function readFailure(file: string, error: unknown): InputError {
  if (error instanceof DecodingError) return new InputError(`Cannot read ${file}: ${error.message}. Save it as UTF-8.`);
  return new InputError(`Cannot read ${file}: ${READ_FAILURES[getErrorCode(error) ?? ""] ?? getErrorMessage(error)}.`);
}

const WRITE_FAILURES: Partial<Record<string, string>> = {
  EACCES: "you have no permission to write there",
  EPERM: "you have no permission to write there, or another program has the file open",
  EBUSY: "another program has the file open",
  EROFS: "the folder is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "your disk quota is used up",
  EFBIG: "the file is larger than the system allows",
};

export function writeFailure(file: string, error: unknown): InputError {
  return new InputError(
    `Cannot write ${file}: ${WRITE_FAILURES[getErrorCode(error) ?? ""] ?? getErrorMessage(error)}.`,
  );
}

/** Does work that writes, and explains an error of the work that is not explained yet. */
export async function whileWriting<Result>(file: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof InputError || isCancellation(error) ? error : writeFailure(file, error);
  }
}

/**
 * Readers see the old file or the whole new one, whenever the writer dies. A link stays a link, and a file keeps its
 * owner and permissions. A file that the user names is written through `Output`, which decides whether it may be.
 * @param companion Runs once the data is on the disk, and before it takes the name. If it fails, the old file stays.
 */
export function writeAtomically(
  file: string,
  data: string | Buffer | AsyncIterable<Buffer>,
  companion?: (draft: string) => Promise<void>,
): Promise<void> {
  return whileWriting(file, async () => {
    await mkdir(path.dirname(file), { recursive: true });
    const target = await realpath(file).catch(() => file);
    const old = await stat(target).catch(() => undefined);
    const draft = `${target}.${randomInt(2 ** 32)}`;
    const stopWatching = onExit(() => rmSync(draft, { force: true }));
    try {
      await writeFile(draft, data, { flush: true, mode: old?.mode });
      if (old) {
        // Only root may give a file away, and some file systems have no permissions.
        await chown(draft, old.uid, old.gid).catch(() => undefined);
        await chmod(draft, old.mode).catch(() => undefined);
      }
      await companion?.(draft);
      await renameWithRetries(draft, target);
    } finally {
      stopWatching();
      await rm(draft, { force: true });
    }
  });
}

const HELD_OPEN = ["EPERM", "EACCES", "EBUSY"];
const RENAME_WAITS_MS = [10, 20, 50, 100, 200, 500, 1000, 1000, 2000];

/** Windows refuses a rename while a virus scanner, an indexer or a reader has either file open, as its shares do anywhere. */
export async function renameWithRetries(from: string, to: string): Promise<void> {
  for (const wait of RENAME_WAITS_MS) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!HELD_OPEN.includes(getErrorCode(error) ?? "")) throw error;
      await setTimeout(wait);
    }
  }
  await rename(from, to);
}

/** For what holds traces, or tells of them, and is no file of the user's own. One that others may enter is closed. */
export async function makePrivateFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Some file systems have no permissions, and refuse the change.
  await chmod(folder, 0o700).catch(() => undefined);
}

export function isFolder(candidate: string): boolean {
  return existsSync(candidate) && statSync(candidate).isDirectory();
}
