import { lab } from "d3";
import { expect, test } from "vitest";
import { contributes } from "../../package.json";
import { PICKERS } from "../support/pickers";

const { commandPalette, ...menus } = contributes.menus;
const offered = Object.values(PICKERS).flatMap((items) => items.map(({ command }) => `tracescope.${command}`));
const declared = contributes.commands.map(({ command }) => command);

/** The palette lists a command where both its entry there and its enablement hold. */
const listConditions = ({ command, enablement }) =>
  [commandPalette.find((entry) => entry.command === command)?.when, enablement].filter(Boolean);

/** A condition counts only if it is about traces: "an editor is open" holds nearly always. */
const showsAlways = (entry) => listConditions(entry).every((when) => !/^false$|tracescope|resource/.test(when));

test("at most 20 commands always show in the palette, and the pickers are among them", () => {
  const always = contributes.commands.filter(showsAlways).map(({ command }) => command);
  expect(always).toEqual(expect.arrayContaining(Object.keys(PICKERS).map((name) => `tracescope.${name}`)));
  expect(always.length).toBeLessThanOrEqual(20);
});

test.each(Object.entries(PICKERS))("the picker %s offers no command twice", (_, items) => {
  expect(new Set(items.map(({ command }) => command)).size).toBe(items.length);
});

test("a command that the palette never shows is in a picker or a menu", () => {
  const inMenus = Object.values(menus).flatMap((entries) => entries.map(({ command }) => command));
  const hidden = commandPalette.filter(({ when }) => when === "false").map(({ command }) => command);
  expect(hidden.filter((command) => ![...offered, ...inMenus].includes(command))).toEqual([]);
});

test("pickers, menus, keys, welcome views and the tour name only commands that are declared", () => {
  const { menus, keybindings, viewsWelcome, walkthroughs } = contributes;
  const text = JSON.stringify([menus, keybindings, viewsWelcome, walkthroughs]);
  const named = [...text.matchAll(/(?:"command":"|[cC]ommand:(?:toSide:)?)(tracescope\.\w+)/g)].map(([, name]) => name);
  expect(named.length).toBeGreaterThan(declared.length);
  expect([...named, ...offered].filter((command) => !declared.includes(command))).toEqual([]);
});

test.each(["light", "dark", "highContrast", "highContrastLight"])(
  "no two of the chart's colours look alike in a %s theme",
  (theme) => {
    const colours = contributes.colors.map(({ id, defaults }) => ({ id, ...lab(defaults[theme]) }));
    const pairs = colours.flatMap((one, at) => colours.slice(0, at).map((other) => [one, other]));
    // CIE76. A difference of 2 is just noticeable between two patches, and a thin line needs far more.
    const alike = pairs.filter(([x, y]) => Math.hypot(x.l - y.l, x.a - y.a, x.b - y.b) < 30);
    expect(alike.map((pair) => pair.map(({ id }) => id))).toEqual([]);
  },
);
