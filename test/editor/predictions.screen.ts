import { expect, test } from "vitest";
import { fixture, writeFile } from "../support/files";
import { TINY } from "../support/lens";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();
const header = () => ui.editor.locator(".codelens-decoration");

writeFile("tracescope.json", { version: 1, lenses: { small: TINY } }, ui.folder);

test("a user compares a model with its adapter, goes to a passage, and opens its logit lens", async () => {
  await ui.command("Trace Scope: Choose a Lens");
  await ui.pick("small");
  await ui.command("Trace Scope: Compare Two Models");
  await ui.pick("An adapter's folder");
  await answerWithPath(ui, fixture("adapters", "lora"));
  await shows(ui.quickInput, /Compare with.*lora/);
  await ui.pick("Compare");
  await shows(ui.result.locator(".verdict"), "From llama to llama + lora");
  await ui.result.locator("tbody .link").first().click();
  await shows(header(), /KL against llama \+ lora$/);
  await expect.poll(async () => (await ui.tints()).length).toBeGreaterThan(1);

  await ui.command("Trace Scope: Show the Logit Lens");
  await shows(ui.result.locator(".logit-lens tbody th"), "layer 2\nlayer 1\nlayer 0");

  await ui.page.reload();
  await shows(header(), /KL against llama \+ lora$/);
});
