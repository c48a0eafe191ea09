/** Neuronpedia's id of an SAE, `model/source`, cannot be worked out from its name. scripts/python writes the table. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import { installPath } from "../../store/paths";

interface Published {
  readonly id: string;
  readonly repository: string;
  /** The SAE's folder or file in it. */
  readonly inner: string;
}

async function readPublished(): Promise<Published[]> {
  const text = await readFile(installPath("media", "neuronpedia", "ids.json"), "utf8");
  const { ids } = JSON.parse(text) as { ids: Record<string, Record<string, string>> };
  return Object.entries(ids).flatMap(([repository, saes]) =>
    Object.entries(saes).map(([inner, id]) => ({ id, repository, inner })),
  );
}

/**
 * A local copy is known as well, while it lies in folders that are named as the repository and its folders are.
 * @param folder On the hub, or on this machine.
 */
export async function findNeuronpediaId(folder: string, weights: string): Promise<string | undefined> {
  const isLocal = path.isAbsolute(folder);
  const places = [folder, `${folder}/${weights}`].map((place) =>
    place
      .replaceAll("\\", "/")
      .replace(/\/models--[^/]+?--([^/]+)\/snapshots\/[^/]+/, "/$1")
      .toLowerCase(),
  );
  return (await readPublished()).find(({ repository, inner }) => {
    const name = `${isLocal ? repository.slice(repository.indexOf("/")) : repository}/${inner}`.toLowerCase();
    return places.some((place) => (isLocal ? place.endsWith(name) : place === name));
  })?.id;
}

/** The SAE's name on the hub. */
export async function saeOnNeuronpedia(id: string): Promise<string | undefined> {
  const found = (await readPublished()).find((published) => published.id === id);
  return found && `${found.repository}/${found.inner}`;
}
