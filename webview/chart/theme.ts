/** The theme's colours as values, not variables, so that an exported SVG looks the same outside the editor. */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const variable = (name: string) => style.getPropertyValue(`--vscode-${name}`).trim();
  return {
    font: variable("font-family"),
    background: variable("editor-background"),
    text: variable("editor-foreground"),
    faint: variable("descriptionForeground"),
    focus: variable("focusBorder"),
    for: variable("tracescope-for"),
    against: variable("tracescope-against"),
    second: variable("tracescope-second"),
    features: [1, 2, 3].map((order) => variable(`tracescope-feature${order}`)),
  };
}

export type Theme = ReturnType<typeof readTheme>;

/** Three colours, each solid and then dashed. */
export function featureStroke(theme: Theme, order: number): Stroke {
  return {
    colour: theme.features[order % theme.features.length],
    dashes: order < theme.features.length ? undefined : "4 2",
  };
}

export interface Stroke {
  readonly colour: string;
  readonly dashes?: string;
}

export function onThemeChange(listener: () => void): void {
  new MutationObserver(listener).observe(document.documentElement, { attributeFilter: ["style"] });
}
