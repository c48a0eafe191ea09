import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../errors";
import { renameWithRetries, whileWriting } from "../files";
import { hashFile, SHA256_PATTERN } from "../hash";
import { receive } from "../http";
import { waitForLock } from "../lock";
import type { TaskContext } from "../progress";
import { TransientError, withRetries } from "../retry";
import { formatBytes } from "../units";
import { type Access, openDownload, type RemoteFile } from "./api";

interface Transfer extends Access, TaskContext {
  /** How many of the file's bytes are here. */
  readonly onBytes: (bytes: number) => void;
}

/** Brings a file to `target`, going on from where an earlier try stopped. Only a file that matches its hash gets there. */
export async function download(file: RemoteFile, target: string, transfer: Transfer): Promise<void> {
  // Python guards its `.incomplete` file with a kind of lock that Node cannot take, so ours has another name.
  const partial = `${target}.tracescope-partial`;
  const release = await waitForLock(partial, transfer.signal);
  await whileWriting(`${file.name} (${formatBytes(file.bytes)}) to ${path.dirname(target)}`, async () => {
    if (existsSync(target)) return;
    const measureProgress = () => statSync(partial, { throwIfNoEntry: false })?.size ?? 0;
    await withRetries(() => complete(file, partial, transfer), { ...transfer, measureProgress });
    if (await matchesHash(partial, file)) return renameWithRetries(partial, target);
    await rm(partial);
    throw new InputError(
      `The download of ${file.id}/${file.name} does not match its hash and was discarded. Try again.`,
    );
  }).finally(release);
}

async function complete(file: RemoteFile, partial: string, { signal, token, onBytes }: Transfer): Promise<void> {
  const present = statSync(partial, { throwIfNoEntry: false })?.size;
  if (present !== undefined && present >= file.bytes) return;
  const { from, response } = await openDownload(file, present ?? 0, { signal, token });
  const describeCut = (cause: string, received: number) =>
    `The download of ${file.id}/${file.name} stopped at ${formatBytes(from + received)} of ${formatBytes(file.bytes)} ` +
    `(${cause}). Try again, and it will resume.`;
  const body = receive(response, { signal, onBytes: (received) => onBytes(from + received), describeCut });
  await writeFile(partial, body, { flag: from > 0 ? "a" : "w" });
  const { size } = statSync(partial);
  if (size < file.bytes) throw new TransientError(describeCut("the connection closed", size - from));
}

async function matchesHash(candidate: string, { etag, bytes }: RemoteFile): Promise<boolean> {
  const hash = SHA256_PATTERN.test(etag) ? createHash("sha256") : createHash("sha1").update(`blob ${bytes}\0`);
  return (await hashFile(candidate, hash)) === etag;
}
