/** The descriptions that models have written at the user's request. The file is also what lets a run resume. */
import type * as z from "zod";
import type { Sae } from "../../sae/sae";
import { type Change, changeKept, GENERATED, keptFile, readKept } from "./kept-file";

type Row = z.output<typeof GENERATED.schema>;
export type Generated = NonNullable<Row["earlier"]>[number];

/** The newest first. */
export function listGenerated(row: Row | undefined): Generated[] {
  if (!row) return [];
  const { description, source, score, category, set, lockedSet, earlier = [] } = row;
  return [{ description, source, score, category, set, lockedSet }, ...earlier];
}

export class GeneratedDescriptions {
  private unwritten = new Map<number, Change<Row>>();
  private writing = Promise.resolve();

  private constructor(
    readonly file: string,
    private readonly sae: Sae,
    private readonly rows: ReadonlyMap<number, Row>,
  ) {}

  static async open(workspaceFolder: string, sae: Sae): Promise<GeneratedDescriptions> {
    const file = keptFile(workspaceFolder, GENERATED.file);
    return new GeneratedDescriptions(file, sae, (await readKept(file, GENERATED.schema, sae.fingerprint)).rows);
  }

  /** As they were when the file was opened. */
  list(feature: number): Generated[] {
    return listGenerated(this.rows.get(feature));
  }

  /** It replaces only what the same model wrote from the same file. Resolves once it is on the disk. */
  add(feature: number, entry: Generated): Promise<void> {
    // Each write replaces the whole file, so all that arrives during one goes into the next.
    if (this.unwritten.size === 0) this.writing = this.writing.then(() => this.write());
    // Another run may have described the feature since the file was opened.
    this.unwritten.set(feature, (old) => {
      const earlier = listGenerated(old).filter(({ source, set }) => source !== entry.source || set !== entry.set);
      // Those that are undefined clear the values of the line that is there.
      const { score, category, lockedSet } = entry;
      return { ...entry, score, category, lockedSet, earlier: earlier.length > 0 ? earlier : undefined };
    });
    return this.writing;
  }

  private write(): Promise<void> {
    const changes = this.unwritten;
    this.unwritten = new Map();
    return changeKept(this.file, GENERATED.schema, this.sae.fingerprint, changes);
  }
}
