import { commands } from "vscode";
import type { CommandTable } from "../command-table";
import { offer } from "../dialogs/actions";
import { getTitle, PICKERS } from "./table";

/** A picker hands its arguments on, so that from the Explorer its commands work on the selected files. */
export const PICKER_COMMANDS: CommandTable<unknown> = Object.fromEntries(
  Object.entries(PICKERS).map(([name, items]) => [
    name,
    (_: unknown, ...args: unknown[]) =>
      offer(
        getTitle(name).replace("…", ""),
        "Choose what to do",
        items.map(({ command, detail }) => ({
          label: getTitle(command),
          detail,
          run: () => commands.executeCommand(`tracescope.${command}`, ...args),
        })),
      ),
  ]),
);
