/** From a command to an operation's input: the files in question, and the form. */
import { Uri } from "vscode";
import type { Values } from "../../protocol/fields";
import type { CommandTable } from "../command-table";
import { browse, listFilesAtHand } from "../dialogs/trace-files";
import type { Services } from "../services";
import { BEHAVIOURS } from "./behaviours";
import { CATALOG, findOperation } from "./catalog";
import { askForValues } from "./form";
import type { Start } from "./request";
import { openResultTab, runOperation } from "./run";
import type { SavedResult } from "./saved-results";

export const OPERATION_COMMANDS: CommandTable<Services> = {
  startOperation,
  ...Object.fromEntries(
    CATALOG.flatMap(({ name, commands }) =>
      commands.map(({ id, skipsForm }) => [
        id,
        (services: Services, _clicked?: unknown, selection?: unknown) =>
          startOperation(services, name, { skipsForm, selection }),
      ]),
    ),
  ),
};

async function startOperation(
  services: Services,
  name: string,
  { given, skipsForm, selection }: Start = {},
): Promise<void> {
  const entry = findOperation(name);
  const field = entry.fields.find(
    ({ key, control }) => control === "trace files" && (key === "file" || key === "files"),
  );
  const toValues = (uris: readonly string[]): Values => {
    const files = uris.map((uri) => Uri.parse(uri).fsPath);
    return field && files.length > 0 ? { [field.key]: field.isList ? files : files[0] } : {};
  };
  const found = { ...toValues(listFilesAtHand(services, selection)), ...given };
  const behaviour = BEHAVIOURS[name];
  const show = (saved: SavedResult) => openResultTab(services, saved).update(saved.outcome);
  let first = behaviour?.start ? await behaviour.start(services, found, show) : found;
  if (first && field?.isRequired && first[field.key] === undefined) {
    const files = await browse();
    first = files.length > 0 ? { ...first, ...toValues(files) } : undefined;
  }
  const values = first && (skipsForm ? first : await askForValues(services, entry, first));
  if (values) await runOperation(services, entry, values);
}
