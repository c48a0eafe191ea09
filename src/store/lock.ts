/** Locks between processes. That of a process which was killed frees itself. */
import { mkdir } from "node:fs/promises";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { getErrorCode, InputError } from "./errors";
import { whileWriting } from "./files";

/** It never fails: a lock can be lost, to a laptop's sleep for one, and the work that it guarded is done by then. */
export type Release = () => Promise<void>;

const STALE_MS = 4000;
const RETRY_MS = 200;

/** Waits for as long as another process holds it. */
export function waitForLock(file: string, signal?: AbortSignal): Promise<Release> {
  return whileWriting(file, async () => {
    await mkdir(path.dirname(file), { recursive: true });
    for (;;) {
      try {
        const release = await lock(file, { realpath: false, stale: STALE_MS, onCompromised: () => undefined });
        return () => release().catch(() => undefined);
      } catch (error) {
        if (getErrorCode(error) !== "ELOCKED") throw error;
        await setTimeout(RETRY_MS, undefined, { signal });
      }
    }
  });
}

/** Waits only for long enough to outlast a holder that is dead. */
export function takeLock(file: string): Promise<Release> {
  return waitForLock(file, AbortSignal.timeout(STALE_MS + 2000)).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`Another run is writing ${file}. Let it end, and try again.`);
  });
}
