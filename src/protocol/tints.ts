import { type Legend, LEVELS } from "./reading";

/** Orange against blue can be told apart with every common kind of colour blindness. */
const HUES = { for: "245, 140, 20", against: "50, 140, 255", feature: "175, 95, 255" };

/** As strong as the theme's text stays readable on. */
const MOST_OPACITY = { light: 0.7, dark: 0.58 };

/** The background of a highlight in each kind of theme. A token that adds nothing still shows that it was scored. */
export function getTint(kind: Legend["kind"], level: number): Record<"light" | "dark", { backgroundColor: string }> {
  const hue = kind !== "probe" ? HUES.feature : level > 0 ? HUES.for : HUES.against;
  const at = (most: number) => ({
    backgroundColor:
      level === 0 ? "rgba(128, 128, 128, 0.07)" : `rgba(${hue}, ${0.04 + ((most - 0.04) * Math.abs(level)) / LEVELS})`,
  });
  return { light: at(MOST_OPACITY.light), dark: at(MOST_OPACITY.dark) };
}

/** A legend's swatches, from the low end of its scale to the high one. */
export function listSwatchLevels({ kind }: Legend): number[] {
  return Array.from({ length: LEVELS + 1 }, (_, step) => (kind === "probe" ? 2 * step - LEVELS : step));
}
