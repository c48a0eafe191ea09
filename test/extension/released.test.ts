/** Users' own settings, key bindings and themes name these, so the manifest keeps what a release has had. */
import { expect, test } from "vitest";
import { contributes } from "../../package.json";
import { fixture, readJsonFile } from "../support/files";

const released = readJsonFile(fixture("released", "manifest.json"));

test("every released command and colour keeps its id", () => {
  const ids = [...contributes.commands.map(({ command }) => command), ...contributes.colors.map(({ id }) => id)];
  expect([...released.commands, ...released.colors].filter((id) => !ids.includes(id))).toEqual([]);
});

test.each(Object.entries(released.settings))("%s keeps its type, its default and its choices", (name, setting) => {
  const settings = Object.assign({}, ...[contributes.configuration].flat().map(({ properties }) => properties));
  expect(settings[name]).toMatchObject({
    ...setting,
    ...(setting.enum && { enum: expect.arrayContaining(setting.enum) }),
  });
});

test.each(released.keybindings)("the key $key runs $command", (binding) => {
  expect(contributes.keybindings).toContainEqual(expect.objectContaining(binding));
});
