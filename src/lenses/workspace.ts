import { existsSync } from "node:fs";
import path from "node:path";
import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import * as z from "zod";
import { InputError } from "../store/errors";
import { readText, writeAtomically } from "../store/files";
import { readJson, versionSchema } from "../store/json";
import { findWay } from "../store/local-names";
import { resolveUserPath } from "../store/paths";
import { locate } from "../store/repository";
import { type Mapping, mappingSchema } from "../traces/mapping";
import { BUNDLED } from "./bundled";

export const WORKSPACE_FILE = "tracescope.json";

const name = z.string().min(1);

const namedLensSchema = z.strictObject({
  model: name
    .optional()
    .describe("A Hugging Face id, or a folder. By default, the model that the SAE or a probe names."),
  adapters: z
    .array(name)
    .optional()
    .describe("PEFT LoRA adapters, applied in this order: Hugging Face ids or folders."),
  hook: name.optional().describe("Where the model is read, such as blocks.15.hook_resid_post."),
  sae: name.optional().describe('An SAE: a folder, a file, owner/repo/path, or "bundled".'),
  probes: z.array(name).optional().describe("Probe files, or the names of bundled probes."),
});

export const workspaceSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: versionSchema,
    lenses: z
      .record(name, namedLensSchema)
      .refine((lenses) => !(BUNDLED in lenses), `the name "${BUNDLED}" is taken`)
      .default({})
      .describe("Lenses by name. Paths are relative to this file."),
    probes: z
      .record(name, z.array(name))
      .default({})
      .describe("Probe files that were added to a lens, by its name. It may be a preset, or the bundled lens."),
    files: z
      .record(name, mappingSchema)
      .default({})
      .describe(
        "The encoding, which field is which, and which labels are positive, by the path of a file or of a folder.",
      ),
    locked: z
      .array(name)
      .default([])
      .describe(
        "Trace files or folders that are for evaluation only. No probe is trained on them, or on their near-duplicates.",
      ),
    terms: z
      .array(name)
      .optional()
      .describe("The words and phrases that an audit counts and removes, in place of the default ones."),
  })
  .describe("Trace Scope's settings for a workspace.");

export type NamedLens = z.output<typeof namedLensSchema>;

export interface LockedFile {
  /** As it was typed. */
  readonly name: string;
  readonly file: string;
  /** Where the `tracescope.json` lies that locks it. */
  readonly folder: string;
}

export interface Workspace {
  /** Where its relative paths start. */
  readonly folder: string;
  readonly lenses: ReadonlyMap<string, NamedLens>;
  /** The files that were added to each lens, as they were typed. */
  readonly probes: ReadonlyMap<string, readonly string[]>;
  /** By the path as it was typed. */
  readonly files: Readonly<Record<string, Mapping>>;
  readonly locked: readonly LockedFile[];
  readonly terms?: readonly string[];
}

/** The nearest `tracescope.json` at or above a folder. */
export async function findWorkspace(start: string): Promise<Workspace | undefined> {
  for (let folder = path.resolve(start); ; folder = path.dirname(folder)) {
    const file = path.join(folder, WORKSPACE_FILE);
    if (existsSync(file)) return readWorkspace(file);
    if (folder === path.dirname(folder)) return undefined;
  }
}

async function readWorkspace(file: string): Promise<Workspace> {
  const folder = path.dirname(file);
  const { lenses, probes, files, locked, terms } = await readJson(file, workspaceSchema);
  return {
    folder,
    lenses: new Map(Object.entries(lenses)),
    probes: new Map(Object.entries(probes)),
    files,
    terms,
    locked: locked.map((typed) => ({ name: typed, file: resolveUserPath(typed, folder), folder })),
  };
}

/** What is said of trace files by the workspace that the user is in, and then by the one that a file lies in. */
export async function storedMappings(traceFile: string, workspaceFolder?: string): Promise<[string, Mapping][]> {
  const starts = [workspaceFolder ?? [], traceFile].flat();
  const workspaces = await Promise.all(starts.map(findWorkspace));
  return workspaces.flatMap((workspace) =>
    Object.entries(workspace?.files ?? {}).map(([place, mapping]): [string, Mapping] => [
      resolveUserPath(place, workspace?.folder),
      locateNamedFiles(mapping, workspace?.folder),
    ]),
  );
}

function locateNamedFiles(mapping: Mapping, folder?: string): Mapping {
  const { labelTable, dumpModel, dumpAdapters } = mapping;
  return {
    ...mapping,
    ...(labelTable && { labelTable: resolveUserPath(labelTable, folder) }),
    ...(dumpModel && { dumpModel: locate(dumpModel, folder) }),
    ...(dumpAdapters && { dumpAdapters: dumpAdapters.map((adapter) => locate(adapter, folder)) }),
  };
}

/** Changes what is said of a trace file. An answer that is undefined takes the earlier one back. */
export async function storeMapping(
  traceFile: string,
  workspaceFolder: string | undefined,
  answers: Mapping,
): Promise<string> {
  const start = workspaceFolder ?? path.dirname(traceFile);
  const { folder = start, files = {} } = (await findWorkspace(traceFile)) ?? (await findWorkspace(start)) ?? {};
  const key =
    Object.keys(files).find((place) => resolveUserPath(place, folder) === traceFile) ??
    (path.relative(folder, traceFile).replaceAll(path.sep, "/") || ".");
  return edit(
    path.join(folder, WORKSPACE_FILE),
    Object.entries(answers).map(([name, answer]) => [["files", key, name], answer]),
  );
}

/**
 * Adds a lens to the nearest `tracescope.json`, or to a new one. The rest of the file stays as it was typed.
 * @param check Runs before anything is written, and is given the folder where the lens's paths start.
 * @returns The file.
 */
export async function addToWorkspace(
  start: string,
  name: string,
  lens: NamedLens,
  check: (folder: string) => Promise<unknown>,
): Promise<string> {
  const workspace = await findWorkspace(start);
  if (name === BUNDLED || workspace?.lenses.has(name))
    throw new InputError(`A lens is called "${name}" already. Choose another name.`);
  const file = path.join(workspace?.folder ?? start, WORKSPACE_FILE);
  await check(path.dirname(file));
  return edit(file, [[["lenses", name], lens]]);
}

/** The probe files that were added to a lens. Some may have been deleted since. */
export async function listAddedProbes(start: string, lens: string): Promise<string[]> {
  const workspace = await findWorkspace(start);
  const files = workspace?.probes.get(lens)?.map((typed) => resolveUserPath(typed, workspace.folder)) ?? [];
  return [...new Set(files)];
}

/**
 * Adds a probe file to a lens, in the nearest `tracescope.json` or in a new one.
 * @returns False for a file outside that one's folder, as its path would mean nothing on another machine.
 */
export async function storeAddedProbe(start: string, lens: string, file: string): Promise<boolean> {
  const { folder = start, probes } = (await findWorkspace(start)) ?? {};
  const way = findWay(folder, file);
  if (!way?.startsWith("./")) return false;
  if (!(await listAddedProbes(start, lens)).includes(file))
    await edit(path.join(folder, WORKSPACE_FILE), [
      [
        ["probes", lens],
        [...(probes?.get(lens) ?? []), way],
      ],
    ]);
  return true;
}

export async function removeAddedProbes(start: string, lens: string, files: readonly string[]): Promise<void> {
  const { folder = start, probes } = (await findWorkspace(start)) ?? {};
  const before = probes?.get(lens) ?? [];
  const kept = before.filter((typed) => !files.includes(resolveUserPath(typed, folder)));
  if (kept.length < before.length)
    await edit(path.join(folder, WORKSPACE_FILE), [[["probes", lens], kept.length > 0 ? kept : undefined]]);
}

/** A value that is undefined is taken out. */
async function edit(file: string, changes: readonly (readonly [keys: string[], value: unknown])[]): Promise<string> {
  let text = existsSync(file) ? await readText(file) : '{\n  "version": 1\n}\n';
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  for (const [keys, value] of changes) {
    const tree = parseTree(text);
    if (value !== undefined || (tree && findNodeAtLocation(tree, keys)))
      text = applyEdits(text, modify(text, keys, value, { formattingOptions }));
  }
  await writeAtomically(file, text);
  return file;
}
