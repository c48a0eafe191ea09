import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { configurationText, readConfiguration } from "../../src/studies/fine-tuning/configuration";
import { BUNDLED_MODEL } from "../../src/lenses/bundled";
import { writeFile } from "../support/files";

const LINES = [
  "model_name_or_path: a/b",
  "output_dir: .",
  "tracescope:",
  "  version: 1",
  "  adapters: []",
  "  hook: h",
];
const read = (text) => readConfiguration(path.dirname(writeFile("trl.yaml", text)));

test.each(["\n", "\r\n", "\r"])("a configuration with the line ending %j and an empty SAE is read", async (ending) => {
  const { parts, adapter } = await read([...LINES, "  sae:"].join(ending));
  expect(parts).toMatchObject({ model: "a/b", adapters: [adapter], hook: "h", sae: undefined });
});

test.each([
  ["a/b", "a/b", undefined],
  ["a/b@step1000", "a/b", "step1000"],
  [BUNDLED_MODEL, BUNDLED_MODEL, "12fd25f77366fa6b3b4b768ec3050bf629380bac"],
  [`${BUNDLED_MODEL}@main`, BUNDLED_MODEL, "main"],
])("TRL is given the revision of %s that the lens reads, and the new lens keeps it", async (model, id, revision) => {
  const text = configurationText("/folder", { model, hook: "h" }, {});
  const { model_name_or_path, model_revision } = parse(text);
  expect([model_name_or_path, model_revision]).toEqual([id, revision]);
  expect((await read(text)).parts.model).toBe(model);
});

test.each([
  ["", /"tracescope" is missing/],
  [LINES.join("\n").replace("  hook", "\thook"), /not valid YAML: Tabs .* at line 6, column 1\.$/],
])("the configuration %j is refused", (text, message) => expect(read(text)).rejects.toThrow(message));
