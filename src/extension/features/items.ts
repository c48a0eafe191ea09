/** The rows of the Features view, and how they are worded. */
import { ThemeColor, ThemeIcon, type TreeItem, TreeItemCheckboxState, TreeItemCollapsibleState } from "vscode";
import type { ListedFeature } from "../../protocol/features";
import type { FeatureSummary } from "../../protocol/reading";
import { withScore, withSource } from "../../protocol/wording";
import { inert } from "../dialogs/messages";

/** What a list of features was drawn from: a file's labels, or some documents. */
export type Origin = { readonly file: string } | { readonly documents: readonly string[] };

export interface Section {
  readonly kind: "section";
  readonly id: string;
  readonly label: string;
  readonly description?: string;
  readonly tooltip?: string;
  readonly isFolded?: boolean;
  readonly children: () => Promise<Row[]>;
}

export interface FeatureRow extends FeatureSummary, Omit<Partial<ListedFeature>, "index"> {
  readonly kind: "feature";
  readonly id: string;
  readonly origin: Origin;
}

interface Remark {
  readonly kind: "remark";
  readonly text: string;
  readonly icon: string;
  readonly command?: string;
}

export type Row = Section | FeatureRow | Remark;

/** The shape carries the side as well as the colour. */
const SIDES = {
  positive: new ThemeIcon("triangle-up", new ThemeColor("tracescope.for")),
  negative: new ThemeIcon("triangle-down", new ThemeColor("tracescope.against")),
  chance: new ThemeIcon("circle-small", new ThemeColor("descriptionForeground")),
};

export function remark(text: string, icon = "info", command?: string): Remark {
  return { kind: "remark", text, icon, command };
}

export function buildFeatureItem(row: Row, isChosen: (index: number) => boolean): TreeItem {
  switch (row.kind) {
    case "section": {
      const { id, label, description = "", tooltip, isFolded } = row;
      const collapsibleState = isFolded ? TreeItemCollapsibleState.Collapsed : TreeItemCollapsibleState.Expanded;
      return { id, contextValue: id, label: inert(label), description: inert(description), tooltip, collapsibleState };
    }
    case "remark": {
      const { text, icon, command } = row;
      const item = { label: inert(text), tooltip: text, iconPath: new ThemeIcon(icon) };
      return command === undefined ? item : { ...item, command: { command, title: text } };
    }
    case "feature": {
      const { id, index, description, figure, detail, side, token } = row;
      return {
        id,
        contextValue: "feature",
        label: inert([`#${index}`, figure].filter(Boolean).join("\u2002")),
        description: inert(withScore(row) || (token ? `on ${token}` : "")),
        tooltip: [`Feature ${index}`, withSource(row), detail].filter(Boolean).join("\n"),
        accessibilityInformation: { label: [`Feature ${index}`, description, detail].filter(Boolean).join(". ") },
        iconPath: side && SIDES[side],
        checkboxState: isChosen(index) ? TreeItemCheckboxState.Checked : TreeItemCheckboxState.Unchecked,
        command: { command: "tracescope.showFeature", title: "Highlight the Feature", arguments: [row] },
      };
    }
  }
}
