import type { Page } from "playwright-core";
import { contributes } from "../../package.json";
import { getTitle } from "../../src/extension/pickers/table";
import { PICKERS } from "../support/pickers";

const MOST_TRIES = 5;

/** What a user picks to reach a command of ours that the palette leaves to a picker. The shortest title that fits is meant. */
function findRoute(title: string): [picker: string, row: string] | undefined {
  const [meant] = contributes.commands
    .filter((entry) => `${entry.category}: ${entry.title}`.startsWith(title))
    .sort((a, b) => a.title.length - b.title.length);
  const entry = contributes.menus.commandPalette.find(({ command }) => command === meant?.command);
  if (entry?.when !== "false") return undefined;
  const [picker] = Object.entries(PICKERS).find(([, items]) =>
    items.some(({ command }) => `tracescope.${command}` === meant.command),
  );
  return [getTitle(picker), meant.title];
}

/** The parts of VS Code's window that the tests of the screen work with. */
export function createWorkbench(page: Page) {
  /** A result's page lives on behind another tab, so the webview that is meant is the one in sight. */
  const webview = page.frameLocator("iframe.webview:visible").frameLocator("#active-frame");
  const editor = page.locator(".editor-group-container").first();
  const quickInput = page.locator(".quick-input-widget");

  /** Types into the open quick pick, and takes the first row that has this text. */
  async function pick(typed: string, row = typed): Promise<void> {
    await quickInput.locator("input[type=text]").fill(typed);
    await quickInput.locator(".monaco-list-row", { hasText: row }).first().click();
  }

  async function runFromPalette(title: string): Promise<void> {
    const briefly = { timeout: 6000 };
    const [picker, row] = findRoute(title) ?? [];
    const first = picker ? `Trace Scope: ${picker}` : title;
    const input = quickInput.locator("input[type=text]");
    await page.locator(".statusbar").focus();
    await page.keyboard.press("F1");
    await input.fill(`>${first}`, briefly);
    await quickInput.locator(".monaco-list-row", { hasText: first }).first().click(briefly);
    if (!picker) return;
    await quickInput.locator(".quick-input-title", { hasText: picker.replace("…", "") }).waitFor(briefly);
    await input.fill(row, briefly);
    await quickInput.locator(".monaco-list-row").getByText(row, { exact: true }).first().click(briefly);
  }

  return {
    page,
    chart: webview,
    result: webview,
    editor,
    quickInput,
    pick,
    /** Those of the side bar's first view: Traces, or Disputes. */
    rows: page.locator(".sidebar .pane").first().locator('.monaco-list-row:not([aria-label^="File "])'),
    /** Where several trace files are open, those above the traces. */
    fileRows: page.locator('.sidebar .monaco-list-row[aria-label^="File "]'),
    featureRows: page.getByRole("tree", { name: "Features" }).locator(".monaco-list-row"),
    status: page.locator('[id="tracescope.tracescope.tracescope.lens"]'),
    notifications: page.locator(".notifications-toasts"),

    /** A tab or view that is still opening takes the focus, which closes the palette. A user then opens it again. */
    async command(title: string): Promise<void> {
      for (let tries = 1; ; tries++) {
        try {
          return await runFromPalette(title);
        } catch (error) {
          if (tries === MOST_TRIES) throw error;
          if (await quickInput.isVisible()) await page.keyboard.press("Escape");
        }
      }
    },

    /** Puts the mouse on the first place where the editor shows a word. */
    async pointAt(word: string): Promise<void> {
      // The tooltip of a row that was just clicked lies over the text, and would take the mouse.
      await page.mouse.move(0, 0);
      await page.locator(".workbench-hover").first().waitFor({ state: "hidden" });
      const line = editor.locator(".view-line > span > span", { hasText: word }).first();
      const { x, y } = await line.evaluate((span, wanted) => {
        const range = document.createRange();
        range.setStart(span.firstChild ?? span, span.textContent.indexOf(wanted) + 1);
        range.collapse(true);
        const box = range.getBoundingClientRect();
        return { x: box.x + 2, y: box.y + box.height / 2 };
      }, word);
      await page.mouse.move(x, y, { steps: 3 });
    },

    /** The distinct background colours of the highlights that are on screen. */
    tints: () =>
      editor
        .locator('.view-overlays [class*="TextEditorDecorationType"]')
        .evaluateAll((parts) => [...new Set(parts.map((part) => getComputedStyle(part).backgroundColor))]),
  };
}
