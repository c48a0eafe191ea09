import { type Tab, TabInputCustom, TabInputWebview, type ViewColumn, window } from "vscode";

export const VIEW_TYPE = "tracescope.results";

/** Undefined for a tab that is not one of our webviews. VS Code puts a prefix before their types. */
export function getView({ input }: Pick<Tab, "input">): string | undefined {
  const isWebview = input instanceof TabInputWebview || input instanceof TabInputCustom;
  return isWebview ? /tracescope\.(\w+)$/.exec(input.viewType)?.[1] : undefined;
}

/** Where a report, a review or a feature's page is on screen, if one is. */
export function columnOfResult(): ViewColumn | undefined {
  return window.tabGroups.all.find(({ activeTab }) => activeTab && (getView(activeTab) ?? "chart") !== "chart")
    ?.viewColumn;
}
