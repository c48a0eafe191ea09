import { buildCatalog, listOperations } from "../../src/api/catalog";
import * as STUDIES from "../../src/studies";

interface Entry {
  readonly command: string;
}

export interface Manifest {
  readonly contributes: { readonly commands: Entry[]; readonly menus: { readonly commandPalette: Entry[] } };
}

/** A command that the manifest has keeps its place and its menus. A new one shows in its picker alone. */
export function withOperationCommands(manifest: Manifest): Manifest {
  const result = structuredClone(manifest);
  const { commands, menus } = result.contributes;
  for (const { id, title, icon, picker } of buildCatalog(listOperations(STUDIES)).flatMap((entry) => entry.commands)) {
    const entry = { command: `tracescope.${id}`, title, category: "Trace Scope", ...(icon && { icon: `$(${icon})` }) };
    const known = commands.find(({ command }) => command === entry.command);
    if (known) Object.assign(known, entry);
    else commands.push(entry);
    const hidden = { command: entry.command, when: "false" };
    if (!known && picker) menus.commandPalette.push(hidden);
  }
  return result;
}
