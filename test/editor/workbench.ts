import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { contributes } from "../../package.json";
import { getTitle } from "../../src/extension/pickers/table";
import { PICKERS } from "../support/pickers";

const MOST_TRIES = 5;
const briefly = { timeout: 6000 };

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
  /** A closed one keeps its last text. */
  const quickInput = page.locator(".quick-input-widget:visible");
  const input = quickInput.locator(".quick-input-box input");
  const findRow = (text: string) => quickInput.locator(".monaco-list-row", { hasText: text }).first();

  const readQuestion = () =>
    input.evaluateAll((boxes) => boxes.map((box) => [box.ariaLabel, box.placeholder, box.value].join("\n")).join());

  /** A question stays on screen until the extension has taken its answer, and would get what is meant for the next. */
  async function answer(act: () => Promise<void>): Promise<void> {
    const question = await readQuestion();
    await act();
    await expect.poll(readQuestion).not.toBe(question);
  }

  async function take(row: Locator): Promise<void> {
    await row.waitFor();
    const hasCheckbox = await row.getByRole("checkbox").isVisible();
    await (hasCheckbox ? row.click() : answer(() => row.click()));
  }

  /** Gets as far as the command's row, and returns it. */
  async function findInPalette(title: string): Promise<Locator> {
    const [picker, name] = findRoute(title) ?? [];
    const first = picker ? `Trace Scope: ${picker}` : title;
    await page.locator(".statusbar").focus();
    await page.keyboard.press("F1");
    await input.fill(`>${first}`, briefly);
    if (!picker) return findRow(first);
    await findRow(first).click(briefly);
    await quickInput.locator(".quick-input-title", { hasText: picker.replace("…", "") }).waitFor(briefly);
    await input.fill(name, briefly);
    return quickInput.locator(".monaco-list-row").getByText(name, { exact: true }).first();
  }

  /** Presses Enter in the open question, wherever the focus has gone. */
  async function accept(): Promise<void> {
    await input.waitFor();
    await answer(() => input.press("Enter"));
  }

  return {
    page,
    chart: webview,
    result: webview,
    editor,
    quickInput,
    accept,
    /** Those of the side bar's first view: Traces, or Disputes. */
    rows: page.locator(".sidebar .pane").first().locator('.monaco-list-row:not([aria-label^="File "])'),
    /** Where several trace files are open, those above the traces. */
    fileRows: page.locator('.sidebar .monaco-list-row[aria-label^="File "]'),
    featureRows: page.getByRole("tree", { name: "Features" }).locator(".monaco-list-row"),
    status: page.locator('[id="tracescope.tracescope.tracescope.lens"]'),
    notifications: page.locator(".notifications-toasts"),

    /** Types into the open quick pick, and takes the first row that has this text. */
    async pick(typed: string, row = typed): Promise<void> {
      await input.fill(typed);
      await take(findRow(row));
    },

    /** Takes the first row whose label has this text, whatever the rows' descriptions say. */
    choose: (label: string | RegExp) => take(quickInput.locator(".label-name", { hasText: label }).first()),

    /** Answers the input box that shows this prompt. */
    async enter(text: string, prompt: string | RegExp = "Press 'Enter'"): Promise<void> {
      await quickInput.getByText(prompt).filter({ visible: true }).first().waitFor();
      await input.fill(text);
      await accept();
    },

    /** A tab or view that is still opening takes the focus, which closes the palette. A user then opens it again. */
    async command(title: string): Promise<void> {
      for (let tries = 1; ; tries++) {
        try {
          const row = await findInPalette(title);
          return await answer(() => row.click(briefly));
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
