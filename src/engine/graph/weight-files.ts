import nodePath, { type PlatformPath } from "node:path";

/** onnxruntime maps files only from below one folder. This is the deepest folder that holds them. */
export class WeightFiles {
  readonly folder: string;

  /** @param files Real paths. */
  constructor(
    files: readonly string[],
    private readonly path: PlatformPath = nodePath,
  ) {
    let folder = path.dirname(files.at(0) ?? path.resolve());
    for (const file of files) {
      while (path.relative(folder, file).startsWith(`..${path.sep}`)) folder = path.dirname(folder);
    }
    this.folder = folder;
  }

  /** Undefined for a file on another Windows drive, whose tensors have to be copied into the graph. */
  getLocation(file: string): string | undefined {
    const relative = this.path.relative(this.folder, file);
    return this.path.isAbsolute(relative) ? undefined : relative;
  }
}
