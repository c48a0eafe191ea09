import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Response } from "undici";
import { InputError } from "./errors";
import { renameWithRetries, whileWriting } from "./files";
import { hashFile, SHA256_PATTERN } from "./hash";
import { receive } from "./http";
import { waitForLock } from "./lock";
import type { TaskContext } from "./progress";
import { TransientError, withRetries } from "./retry";
import { formatBytes } from "./units";

export interface PinnedFile {
  /** For messages. */
  readonly name: string;
  readonly bytes: number;
  /** Its SHA-256, or git's SHA-1. */
  readonly hash: string;
  /** Sends a GET with this `Range` header. */
  readonly request: (range?: string) => Promise<Response>;
}

interface Transfer extends TaskContext {
  /** How many of the file's bytes are here. */
  readonly onBytes: (bytes: number) => void;
}

/** Brings a file to `target`, going on from where an earlier try stopped. Only a file that matches its hash gets there. */
export async function download(file: PinnedFile, target: string, transfer: Transfer): Promise<void> {
  // Python guards its `.incomplete` file with a kind of lock that Node cannot take, so ours has another name.
  const partial = `${target}.tracescope-partial`;
  const release = await waitForLock(partial, transfer.signal);
  await whileWriting(`${file.name} (${formatBytes(file.bytes)}) to ${path.dirname(target)}`, async () => {
    if (existsSync(target)) return;
    const measureProgress = () => statSync(partial, { throwIfNoEntry: false })?.size ?? 0;
    await withRetries(() => complete(file, partial, transfer), { ...transfer, measureProgress });
    if (await matchesHash(partial, file)) return renameWithRetries(partial, target);
    await rm(partial);
    throw new InputError(`The download of ${file.name} does not match its hash and was discarded. Try again.`);
  }).finally(release);
}

async function complete(file: PinnedFile, partial: string, { signal, onBytes }: Transfer): Promise<void> {
  const present = statSync(partial, { throwIfNoEntry: false })?.size;
  if (present !== undefined && present >= file.bytes) return;
  const response = await file.request(present ? `bytes=${present}-` : undefined);
  const from = response.status === 206 ? (present ?? 0) : 0;
  const describeCut = (cause: string, received: number) =>
    `The download of ${file.name} stopped at ${formatBytes(from + received)} of ${formatBytes(file.bytes)} ` +
    `(${cause}). Try again, and it will resume.`;
  const body = receive(response, { signal, onBytes: (received) => onBytes(from + received), describeCut });
  await writeFile(partial, body, { flag: from > 0 ? "a" : "w" });
  const { size } = statSync(partial);
  if (size < file.bytes) throw new TransientError(describeCut("the connection closed", size - from));
}

async function matchesHash(candidate: string, { hash, bytes }: PinnedFile): Promise<boolean> {
  const hasher = SHA256_PATTERN.test(hash) ? createHash("sha256") : createHash("sha1").update(`blob ${bytes}\0`);
  return (await hashFile(candidate, hasher)) === hash;
}
