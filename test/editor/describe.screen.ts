import { afterAll, test } from "vitest";
import { completion, startEndpoint } from "../support/endpoint";
import { writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { TINY } from "../support/lens";
import { answerWithPath, shows, useWindow } from "./window";

const answer = (prompt) =>
  completion(prompt.includes("«") ? "words for wet weather" : prompt.includes("topic") ? "5" : "Yes");
const endpoint = await startEndpoint(answer, afterAll);
const ui = useWindow(
  () => Promise.resolve((writeFile("tracescope.json", { version: 1, lenses: { tiny: TINY } }, ui.folder), {})),
  { moreSettings: () => ({ "tracescope.endpoint.url": endpoint.url }) },
);

test("a feature is described from its page, once its requests are agreed to", async () => {
  await ui.command("Trace Scope: Choose a Lens");
  await ui.pick("tiny");
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, writeFile("weather.jsonl", labelledFile(30), ui.folder));
  await ui.rows.filter({ hasText: "rain-2" }).first().waitFor();
  await ui.command("Trace Scope: Search Features");
  await shows(ui.quickInput.locator(".quick-input-title"), "Search Features");
  await ui.pick("5", "#5");
  await ui.result.getByRole("button", { name: /Describe/ }).click();
  await shows(ui.quickInput.locator(".quick-input-title"), "Describe Features");
  await ui.accept();
  await shows(ui.page.locator(".monaco-dialog-box"), /Make \d+ requests to mock/);
  await ui.page.getByRole("button", { name: "Start" }).click();
  await shows(ui.page.locator(".tab.active"), "Descriptions from weather.jsonl");
  await ui.page.locator(".tab", { hasText: "Descriptions from" }).waitFor();
  await ui.page.locator(".tab", { hasText: "Feature 5" }).click();
  await shows(
    ui.page.frameLocator("iframe.webview:visible").last().frameLocator("#active-frame").locator(".verdict"),
    /wet weather.*score 0\.50/,
  );
});
