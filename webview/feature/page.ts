import type { Description } from "../../src/protocol/descriptions";
import type { FeaturePage, FeatureProfile, LogitEffects, WeighedToken } from "../../src/protocol/features";
import { describeSource, formatFigure } from "../../src/protocol/wording";
import { button } from "../controls";
import { element } from "../element";
import { signed } from "../format";
import { faint, link, section, table } from "../parts";
import { type Send, renderUsage } from "./usage";

export function renderFeaturePage({ profile, effects, usage, isReading }: FeaturePage, send: Send): HTMLElement {
  if (typeof profile !== "object") return element("main", {}, faint(profile ?? "Loading…"));
  const { index, lens, descriptions } = profile;
  const header = element(
    "header",
    {},
    element("h1", {}, `Feature ${index}`),
    button("Highlight", () => send({ kind: "highlight" }), "Highlight and Chart It in Traces"),
    button("Describe…", () => send({ kind: "describe" }), "Have a Model Describe It from Its Passages"),
    button("Rename…", () => send({ kind: "rename" })),
  );
  return element(
    "main",
    {},
    header,
    ...descriptions.map(renderDescription),
    faint(lens),
    ...(typeof usage === "object"
      ? renderUsage(usage, !!isReading, send)
      : [section("Passages", faint(usage ?? "Loading…"))]),
    section("Tokens that it promotes and suppresses", ...renderEffects(effects)),
    ...renderRelations(profile, send),
  );
}

/** The first is the one that is shown everywhere else. */
function renderDescription(description: Description, at: number): HTMLElement {
  const { text, note, url } = description;
  const source = describeSource(description);
  return element(
    "div",
    { class: at === 0 ? "verdict description" : "description" },
    element("bdi", {}, text),
    element("small", {}, url === undefined ? source : element("a", { href: url }, source)),
    ...(note ? [element("p", {}, note)] : []),
  );
}

function renderEffects(effects: LogitEffects | string = "Loading…"): HTMLElement[] {
  if (typeof effects === "string") return [faint(effects)];
  if (!("promoted" in effects)) return [faint(effects.note)];
  const list = (title: string, tokens: readonly WeighedToken[]) =>
    table(tokens, [
      { title, cell: ({ token }) => element("code", {}, JSON.stringify(token).slice(1, -1).replaceAll(" ", "␣")) },
      { title: "Logit", cell: ({ logit }) => signed(logit), style: "number" },
    ]);
  const lists = [list("Promoted", effects.promoted), list("Suppressed", effects.suppressed)];
  return [element("div", { class: "columns" }, ...lists), faint(effects.note)];
}

function renderRelations({ similar, probes }: FeatureProfile, send: Send): HTMLElement[] {
  const neighbours = table(similar, [
    { title: "Feature", cell: ({ index }) => link(`#${index}`, () => send({ kind: "open feature", index })) },
    { title: "Cosine", cell: ({ cosine }) => formatFigure(cosine, 2), style: "number" },
    { title: "Description", cell: ({ description }) => description, style: "prose" },
    { title: "Source", cell: (feature) => element("small", {}, describeSource(feature)) },
  ]);
  const weights = table(probes, [
    { title: "Probe", cell: ({ name }) => name },
    { title: "Weight", cell: ({ weight }) => (weight === 0 ? "0" : signed(weight)), style: "number" },
    { title: "Note", cell: ({ note }) => note, style: "prose" },
  ]);
  const meaning = faint("What one unit of the feature's activation adds to the score.");
  return [
    section("Similar features", neighbours, faint("By the cosine between their directions in the decoder.")),
    section("Weight in each probe", ...(probes.length > 0 ? [weights, meaning] : [faint("The lens has no probe.")])),
  ];
}
