import { chmod, readFile, rm } from "node:fs/promises";
import path from "node:path";
import type * as z from "zod";
import { makePrivateFolder, writeAtomically } from "./files";
import { sha256 } from "./hash";
import { cacheFolder } from "./paths";

/** Small results that are slow to find again. A damaged entry is absent, and an unwritable cache only costs time. */
export class Memo<Schema extends z.ZodType> {
  constructor(
    private readonly folder: string,
    private readonly schema: Schema,
    private readonly root = cacheFolder,
  ) {}

  async recall(key: unknown): Promise<z.output<Schema> | undefined> {
    try {
      return this.schema.parse(JSON.parse(await readFile(this.getFile(key), "utf8")));
    } catch {
      return undefined;
    }
  }

  async keep(key: unknown, value: z.input<Schema>): Promise<void> {
    const file = this.getFile(key);
    try {
      await makePrivateFolder(path.dirname(file));
      await writeAtomically(file, JSON.stringify(value));
      await chmod(file, 0o600);
    } catch {
      // It is worked out again.
    }
  }

  async forget(key: unknown): Promise<void> {
    await rm(this.getFile(key), { force: true }).catch(() => undefined);
  }

  private getFile(key: unknown): string {
    return path.join(this.root(), this.folder, `${sha256(JSON.stringify(key))}.json`);
  }
}
