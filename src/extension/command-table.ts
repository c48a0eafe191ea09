import { commands, Disposable } from "vscode";
import { contributes } from "../../package.json";
import { reportFailure } from "./dialogs/messages";

/** By name, after "tracescope.". package.json gives their titles, menus and keys. */
export type CommandTable<Given> = Record<string, (services: Given, ...args: never[]) => unknown>;

const isInMenu = (menu: "view/item/context" | "view/title", name: string) =>
  contributes.menus[menu].some(({ command }) => command === `tracescope.${name}`);

/**
 * While VS Code draws a view again, a row's menu passes undefined for its row. With no row, the command would work on
 * what is in the editor. The menu of a view's title passes undefined whenever no row has the focus.
 */
function requireRow(name: string, args: readonly unknown[]): void {
  if (args.length > 0 && args[0] === undefined && isInMenu("view/item/context", name) && !isInMenu("view/title", name))
    throw new Error("The list changed just as you clicked, so nothing was done. Please click again.");
}

/** A command that fails says why. */
export function registerTable<Given>(services: Given, table: CommandTable<Given>): Disposable {
  const register = ([name, run]: [string, CommandTable<Given>[string]]) =>
    commands.registerCommand(`tracescope.${name}`, async (...args: never[]) => {
      try {
        requireRow(name, args);
        return await run(services, ...args);
      } catch (error) {
        return reportFailure(error);
      }
    });
  return Disposable.from(...Object.entries(table).map(register));
}
