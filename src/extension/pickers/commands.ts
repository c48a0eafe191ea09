import { commands, Uri } from "vscode";
import type { CommandTable } from "../command-table";
import { offer } from "../dialogs/actions";
import { CATALOG } from "../operations/catalog";
import { getTitle, listPickers } from "./table";

/** A picker hands its arguments on, so that from the Explorer its commands work on the selected files. */
export const PICKER_COMMANDS: CommandTable<unknown> = Object.fromEntries(
  listPickers(CATALOG).map(([name, items]) => [
    name,
    (_: unknown, ...given: unknown[]) => {
      // The title of a view with no focused row passes undefined, which a row's command takes for a row that is lost.
      const args = given[0] === undefined ? [] : given;
      const offered = args[0] instanceof Uri ? items.filter(({ ignoresFiles }) => !ignoresFiles) : items;
      const actions = offered.map(({ command, detail }) => ({
        label: getTitle(command),
        detail,
        run: () => commands.executeCommand(`tracescope.${command}`, ...args),
      }));
      return offer(getTitle(name).replace("…", ""), "Choose what to do", actions);
    },
  ]),
);
