import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { loadSetup } from "../../../analysis/setup";
import { locateParts } from "../../../lenses/lens";
import { addToWorkspace, findWorkspace } from "../../../lenses/workspace";
import type { NameLens } from "../../../protocol/lenses";
import type { AddLens } from "../../../protocol/lsp";
import { InputError } from "../../../store/errors";
import { findWay } from "../../../store/local-names";
import type { RequestHandlerFn } from "../context";

export const addLens: RequestHandlerFn<typeof AddLens> = async ({ lens }, { name, parts }) => {
  const { workspaceFolder, vllm, vllmKey } = lens.options;
  if (!workspaceFolder) throw new InputError("Open a folder, and trust it, so that the lens can be saved there.");
  const start = (await findWorkspace(workspaceFolder))?.folder ?? workspaceFolder;
  const shorten = (place: string) => findWay(start, place) ?? place;
  const { model, adapters, sae } = parts;
  const named = {
    ...parts,
    model: model && shorten(model),
    adapters: adapters?.map(shorten),
    sae: sae && shorten(sae),
  };
  return addToWorkspace(workspaceFolder, name, named, (folder) =>
    lens.downloading((host) => loadSetup({ ...locateParts(parts, folder), vllm, vllmKey }, host)),
  );
};

export const nameLens: RequestHandlerFn<typeof NameLens> = async ({ lens }, parts) => {
  const { workspaceFolder } = lens.options;
  const workspace = workspaceFolder === undefined ? undefined : await findWorkspace(workspaceFolder);
  for (const [name, named] of workspace?.lenses ?? [])
    if (isDeepStrictEqual(locateParts(named, workspace?.folder), locateParts(parts))) return { name, exists: true };
  const stem = `${path.basename(parts.model)}-${parts.hook}`;
  let name = stem;
  for (let number = 2; workspace?.lenses.has(name); number++) name = `${stem}-${number}`;
  return { name, exists: false };
};
