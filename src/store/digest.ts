import { lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { InputError } from "./errors";
import { hashFile, sha256, SHA256_PATTERN } from "./hash";
import { Memo } from "./memo";

const digests = new Memo("digests", z.string().regex(SHA256_PATTERN));
const WORTH_KEEPING_BYTES = 10e3;

/** Names the content of some files, wherever they lie: the SHA-256 of their SHA-256s, written in a row. */
export async function computeFingerprint(files: readonly string[]): Promise<string> {
  return joinDigests(await Promise.all(files.map(digestFile)));
}

export function joinDigests(digests: readonly string[]): string {
  return sha256(digests.join(""));
}

export async function digestFile(link: string): Promise<string> {
  const file = realpathSync.native(link);
  const { size, mtimeMs, ctimeMs } = statSync(file);
  if (size < WORTH_KEEPING_BYTES) return sha256(readFileSync(file));
  const key = [file, size, mtimeMs, ctimeMs];
  const known = await digests.recall(key);
  if (known) return known;
  const digest = await hashFile(file);
  if ((findPromisedDigest(link) ?? digest) !== digest) {
    throw new InputError(`${link} is damaged: it no longer matches its hash. Delete ${file} to download it again.`);
  }
  await digests.keep(key, digest);
  return digest;
}

/**
 * The Hugging Face cache links a large file to `models--…/blobs/SHA-256`. That may in turn be a link into a store that
 * the repositories share, where the name is a Xet hash: as long as a SHA-256, but not one.
 */
function findPromisedDigest(link: string): string | undefined {
  const [folder, name] = [realpathSync.native(path.dirname(link)), path.basename(link)];
  if (/[/\\]models--[^/\\]+[/\\]blobs$/.test(folder) && SHA256_PATTERN.test(name)) return name;
  return lstatSync(link).isSymbolicLink() ? findPromisedDigest(path.resolve(folder, readlinkSync(link))) : undefined;
}
