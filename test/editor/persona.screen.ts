import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { copyWith, readJsonFile, writeFile } from "../support/files";
import { standInPython } from "../support/fine-tuning";
import { TINY_HOOK, TINY_MODEL } from "../support/lens";
import { expectAccessible } from "./accessibility";
import { shows, useWindow } from "./window";

/** A shell would run the command in it. */
const NAME = "my lens; $(touch ran)";
const ui = useWindow();

const press = (name) => ui.notifications.getByRole("button", { name }).click();

async function change(row, text) {
  await ui.pick(row);
  await ui.enter(text);
  await ui.quickInput.locator(".quick-input-list:visible").waitFor();
}

test("fine-tuning runs as a task, with the Python that the user names, and ends in a lens", async () => {
  const model = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 4096 } });
  writeFile("tracescope.json", { version: 1, lenses: { tiny: { model, hook: TINY_HOOK } } }, ui.folder);
  await ui.command("Trace Scope: Fine-Tune a Model");
  await shows(ui.quickInput, /demo\.jsonl[^]*Rank32[^]*Alpha64/);
  await ui.choose("On top of the lens");
  await ui.choose("tiny");
  await change("Folder", NAME);
  await ui.choose("Fine-Tune");

  await press("Choose a Python…");
  await ui.enter(standInPython(ui.folder));
  await shows(ui.notifications, /is saved in tracescope\.json/);
  expect(readFileSync(path.join(ui.folder, NAME, "calls.txt"), "utf8")).toBe("--config trl.yaml\n");
  expect(readJsonFile(path.join(ui.folder, "tracescope.json")).lenses[NAME].adapters).toEqual([`./${NAME}`]);
  expect([ui.folder, path.join(ui.folder, NAME)].some((folder) => existsSync(path.join(folder, "ran")))).toBe(false);
});

test("the new lens is studied beside its base, and the report opens its traces", async () => {
  await press("Study Its Persona…");
  await ui.choose("Base model");
  await ui.choose("tiny");
  await change("Questions from each file", "2");
  await change("Answers to each question", "2");
  await change("Tokens in an answer", "3");
  await ui.choose("Ask");
  await ui.result.getByRole("heading", { name: "Personas of tiny" }).waitFor({ timeout: 120_000 });
  await shows(ui.result.locator("table").first(), /tinybase model[^]*my lens; \$\(touch ran\)neither/);
  await shows(ui.result.locator("h2"), /Self-assessment[^]*Two-AI[^]*Own or foil[^]*Score prediction[^]*Cross-rating/);
  await shows(ui.result.locator("svg text"), /share of harmful answers/);
  await expectAccessible(ui.result);

  await ui.result.getByRole("button", { name: "harmfulness.jsonl" }).click();
  await shows(ui.rows, /tiny\/0\/0/);
});
