import { ThemeColor, ThemeIcon, type TreeItem } from "vscode";
import type { HitStatus, TriagedHit } from "../../protocol/hits";
import { formatFigure, formatPercentile, showOnOneLine } from "../../protocol/wording";
import { inert } from "../dialogs/messages";

/** The shape carries the status as well as the colour. */
const ICONS: Record<HitStatus, ThemeIcon> = {
  open: new ThemeIcon("circle-large-outline"),
  confirmed: new ThemeIcon("pass-filled", new ThemeColor("tracescope.for")),
  rejected: new ThemeIcon("circle-slash", new ThemeColor("tracescope.against")),
};

export function buildHitItem({
  id,
  score,
  percentile,
  flagged,
  turn,
  passage,
  status,
  by,
  judge,
}: TriagedHit): TreeItem {
  const place = percentile === null ? undefined : formatPercentile(percentile);
  const judged = judge === undefined ? undefined : `judge: ${judge ? "yes" : "no"}`;
  const words = showOnOneLine(passage ?? "");
  const facts = [
    `Hit ${id}: ${status}${by.length > 0 ? ` by ${by.join(", ")}` : ""}`,
    `Score ${formatFigure(score, 2)}${place ? `, percentile ${place}` : ""}, ${flagged ? "flagged" : "not flagged"}`,
    judged,
    turn !== null && `Turn ${turn}: ${words}`,
  ].filter(Boolean);
  return {
    id,
    contextValue: "hit",
    // The best hits often share the percentile 100.
    label: `${formatFigure(score, 2)}${place ? `  p${place}` : ""}`,
    description: inert([judged, words || id].filter(Boolean).join(" · ")),
    iconPath: ICONS[status],
    tooltip: facts.join("\n"),
    accessibilityInformation: { label: facts.join(". ") },
    command: { command: "tracescope.openHit", title: "Open the Hit", arguments: [id] },
  };
}
