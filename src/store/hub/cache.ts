import { existsSync } from "node:fs";
import { mkdir, readFile, rm, symlink } from "node:fs/promises";
import path from "node:path";
import { computeFingerprint } from "../digest";
import { getErrorCode } from "../errors";
import { renameWithRetries, whileWriting, writeAtomically } from "../files";
import type { RemoteFile } from "./api";
import { hubCacheFolder } from "./environment";
import type { Pin } from "./pins";

const FULL_COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** One repository's folder in the cache that Python's `huggingface_hub` keeps, in its layout. */
export class HubCache {
  private readonly folder: string;

  constructor(id: string) {
    this.folder = path.join(hubCacheFolder(), ["models", ...id.split("/")].join("--"));
  }

  /** The commit that a revision stood for when it was last looked up. */
  async resolve(revision: string): Promise<string | undefined> {
    if (FULL_COMMIT.test(revision)) return revision;
    return (await readFile(path.join(this.folder, "refs", revision), "utf8").catch(() => undefined))?.trim();
  }

  async setRef(revision: string, commit: string): Promise<void> {
    await writeAtomically(path.join(this.folder, "refs", revision), commit);
  }

  /** The pinned commit, unless only that of `main` is here and has the same files. */
  async resolvePin({ commit, files, fingerprint }: Pin): Promise<string> {
    const locate = (snapshot: string) => files.map((name) => this.snapshotPath(snapshot, name));
    const main = await this.resolve("main");
    if (!main || locate(commit).every(existsSync) || !locate(main).every(existsSync)) return commit;
    return (await computeFingerprint(locate(main))) === fingerprint ? main : commit;
  }

  snapshotPath(commit: string, name: string): string {
    return path.join(this.folder, "snapshots", commit, name);
  }

  blobPath(file: RemoteFile): string {
    return path.join(this.folder, "blobs", file.etag);
  }

  isKnownAbsent(commit: string, name: string): boolean {
    return existsSync(path.join(this.folder, ".no_exist", commit, name));
  }

  /** A shared cache may be read-only, and the mark only saves a request. */
  async markAbsent(commit: string, name: string): Promise<void> {
    await writeAtomically(path.join(this.folder, ".no_exist", commit, name), "").catch(() => undefined);
  }

  /** Gives a downloaded blob its name in the snapshot. */
  async publish(file: RemoteFile): Promise<string> {
    const link = this.snapshotPath(file.commit, file.name);
    if (existsSync(link)) return link;
    await whileWriting(link, async () => {
      await mkdir(path.dirname(link), { recursive: true });
      // A link whose blob was deleted may still be there.
      await rm(link, { force: true });
      try {
        await symlink(path.relative(path.dirname(link), this.blobPath(file)), link);
      } catch (error) {
        // Where links are not allowed, as on most of Windows, Python too moves the blob into the snapshot.
        if (getErrorCode(error) !== "EEXIST") await renameWithRetries(this.blobPath(file), link);
      }
    });
    return link;
  }
}
