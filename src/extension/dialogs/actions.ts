import { type QuickPickItem, QuickPickItemKind, window } from "vscode";
import { parseFeatureIndex } from "../../protocol/features";

export type Action = QuickPickItem & {
  readonly run?: () => unknown;
  /** The index of the feature that the row stands for. */
  readonly feature?: number;
};

export const separator = (label: string): Action => ({ label, kind: QuickPickItemKind.Separator });

/**
 * Shows a list, and runs the row that is picked. A feature's index, such as "#374", leaves only that feature's row,
 * since VS Code's own filter may put #3749 first.
 * @param onButton Runs when the button of a row is pressed.
 */
export async function offer<Row extends Action>(
  title: string,
  placeholder: string,
  actions: Row[] | Promise<Row[]>,
  onButton?: (action: Row) => unknown,
): Promise<void> {
  const picker = Object.assign(window.createQuickPick<Row>(), { title, placeholder, matchOnDescription: true });
  let all: Row[] = [];
  let named: Row | undefined;

  function narrow(): void {
    const index = parseFeatureIndex(picker.value);
    const found = index === undefined ? undefined : all.find(({ feature }) => feature === index);
    if (found !== named) picker.items = found ? [found] : all;
    named = found;
  }

  const chosen = new Promise<Action["run"]>((resolve, reject) => {
    picker.onDidChangeValue(narrow);
    picker.onDidAccept(() => {
      // Enter may come before the list on screen has been narrowed.
      const action = named ?? picker.selectedItems.at(0);
      if (action) resolve(action.run);
    });
    picker.onDidTriggerItemButton(({ item }) => resolve(() => onButton?.(item)));
    picker.onDidHide(() => resolve(undefined));
    picker.busy = true;
    picker.show();
    Promise.resolve(actions).then((loaded) => {
      picker.items = all = loaded;
      picker.busy = false;
      narrow();
    }, reject);
  });
  await (
    await chosen.finally(() => picker.dispose())
  )?.();
}
