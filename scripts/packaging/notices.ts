import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Metafile } from "esbuild";

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
}

/** The licence of each package that the bundles hold some of, or that ships beside them. */
export function buildNotices(metafiles: readonly Metafile[], unbundled: readonly string[]): string {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const folders = inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
  const notices = [...new Set([...folders, ...unbundled.map((name) => `node_modules/${name}`)])].map(buildNotice);
  return `${[...new Set(notices)].sort().join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function buildNotice(folder: string): string {
  const read = (file: string) => readFileSync(path.join(folder, file), "utf8").trim();
  const { name, version, license = "see below" } = JSON.parse(read("package.json")) as Manifest;
  const texts = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice|thirdpartynotices)/i.test(file));
  const text = texts.map(read).join("\n\n") || "The package has no licence file. Its repository has the terms.";
  return `${name} ${version} (${license})\n\n${text}`;
}
