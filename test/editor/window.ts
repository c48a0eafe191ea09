import { cpSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { openBrowser } from "../../scripts/editor/browser";
import { startCodeServer } from "../../scripts/editor/code-server";
import { createWorkbench } from "./workbench";
import { DEMO, scratchFolder } from "../support/files";

/** A window of code-server with the VSIX installed, on a folder that holds the demo. It is ready when the tests start. */
export function useWindow(
  environment = () => Promise.resolve({}),
  { opensDemo = true, asksForTrust = false, moreSettings = () => ({}) } = {},
) {
  const folder = scratchFolder();
  const ui = { folder };
  let server;
  let browser;

  beforeAll(async () => {
    cpSync(DEMO, path.join(folder, "demo.jsonl"));
    const env = await environment();
    const settings = {
      "window.dialogStyle": "custom",
      "tracescope.device": "cpu",
      "security.workspace.trust.startupPrompt": "never",
      ...moreSettings(),
    };
    const options = { profile: scratchFolder(), vsix: process.env.TRACESCOPE_VSIX, settings, asksForTrust, env };
    async function start() {
      server = await startCodeServer(options);
      browser = await openBrowser(server);
      browser.page.setDefaultTimeout(60_000);
      await browser.page.goto(
        server.buildUrl(folder, opensDemo ? { openFile: server.buildUri(path.join(folder, "demo.jsonl")) } : {}),
      );
      Object.assign(ui, createWorkbench(browser.page), { server });
    }
    /** As a second `npm start` does: the same profile, on another port and in a browser that remembers nothing. */
    ui.restart = () => stop().then(start);
    await start();
    const sign = opensDemo
      ? ui.rows.filter({ hasText: "keeps-its-values" })
      : ui.page.getByLabel("Label Review").first();
    await sign.waitFor({ timeout: 120_000 });
  });
  async function stop() {
    await browser?.close();
    await server?.stop();
  }
  afterEach(async ({ task }) => {
    const { SCREENSHOTS } = process.env;
    if (!SCREENSHOTS) return;
    await ui.page.screenshot({ path: path.join(SCREENSHOTS, `${path.basename(task.file.name)}-${task.id}.png`) });
  });
  afterAll(stop);
  return ui;
}

/** Waits for an element to show a text. */
export const shows = (locator, text) =>
  expect.poll(async () => (await locator.allTextContents()).join("\n").replaceAll("\u00A0", " ")).toMatch(text);

/** The dialog fills in its own path a moment after it opens, so ours is typed until it stays. */
export async function answerWithPath(ui, file) {
  const input = ui.quickInput.locator("input[type=text]");
  await ui.quickInput.getByRole("button", { name: "OK" }).waitFor();
  await expect
    .poll(async () => {
      if (!(await ui.quickInput.getByRole("button", { name: "OK" }).isVisible())) return true;
      await input.fill(file, { timeout: 2000 }).catch(() => undefined);
      await ui.page.waitForTimeout(500);
      if ((await input.inputValue({ timeout: 2000 }).catch(() => "")) === file)
        await input.press("Enter", { timeout: 2000 }).catch(() => undefined);
      await ui.page.waitForTimeout(1000);
      return false;
    })
    .toBe(true);
}
