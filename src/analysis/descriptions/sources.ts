/** Gives a lens the descriptions that are on this machine, and keeps the user's names. */
import path from "node:path";
import type { Lens } from "../../lenses/lens";
import type { Description } from "../../protocol/descriptions";
import { Neuronpedia } from "../../sae/descriptions/neuronpedia";
import type { Sae } from "../../sae/sae";
import { InputError } from "../../store/errors";
import type { Problem } from "../../traces/index/batch";
import { listGenerated } from "./generated";
import { changeKept, GENERATED, IMPORTED, keptFile, NAMES, readKept } from "./kept-file";

/** A broken line costs only itself. It may be called again, for a file that has changed. */
export async function readDescriptions({ sae, descriptions }: Lens, workspaceFolder?: string): Promise<Problem[]> {
  if (!sae) return [];
  const readDescribed = async (kind: Description["kind"], file: string) => {
    const { rows, problems } = await readKept(file, IMPORTED.schema, sae.fingerprint);
    descriptions.use(kind, (feature) => {
      const row = rows.get(feature);
      return row && { text: row.description, kind, source: row.source, score: row.score, category: row.category };
    });
    return problems;
  };
  const beside = path.isAbsolute(sae.name) ? await readDescribed("beside", path.join(sae.name, IMPORTED.file)) : [];
  if (workspaceFolder === undefined) return beside;

  const imported = await readDescribed("imported", keptFile(workspaceFolder, IMPORTED.file));
  const generated = await readKept(keptFile(workspaceFolder, GENERATED.file), GENERATED.schema, sae.fingerprint);
  descriptions.use("generated", (feature) =>
    listGenerated(generated.rows.get(feature)).map(({ description, source, score, category, lockedSet }) => ({
      ...{ text: description, kind: "generated" as const },
      ...{ source, score, category, lockedSet },
    })),
  );
  const { rows, problems } = await readKept(keptFile(workspaceFolder, NAMES.file), NAMES.schema, sae.fingerprint);
  descriptions.use("user", (feature) => {
    const row = rows.get(feature);
    return row && { text: row.name, kind: "user", source: "your name", note: row.note };
  });
  return [...beside, ...imported, ...generated.problems, ...problems];
}

/** Adds what is in the cache, and sends nothing. Undefined for an SAE that is not known to be on Neuronpedia. */
export async function openNeuronpedia({ sae, descriptions }: Lens): Promise<Neuronpedia | undefined> {
  const neuronpedia = sae?.neuronpediaId === undefined ? undefined : await Neuronpedia.open(sae.neuronpediaId);
  descriptions.use("neuronpedia", neuronpedia?.describe);
  return neuronpedia;
}

export interface Naming {
  readonly feature: number;
  /** An empty one removes the name, and its note with it. */
  readonly name: string;
  /** Left out, it stays as it is. */
  readonly note?: string;
}

/** @returns The file. */
export async function nameFeature(sae: Sae, workspaceFolder: string, { feature, name, note }: Naming): Promise<string> {
  const file = keptFile(workspaceFolder, NAMES.file);
  const change = { name: name.trim(), ...(note !== undefined && { note: note.trim() || undefined }) };
  if (!change.name && change.note) throw new InputError("A note needs a name beside it. Give the feature one.");
  await changeKept(file, NAMES.schema, sae.fingerprint, new Map([[feature, change.name ? change : null]]));
  return file;
}
