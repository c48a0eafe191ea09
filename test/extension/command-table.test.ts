import { beforeEach, expect, test, vi } from "vitest";
import { commands, window } from "vscode";
import { registerTable } from "../../src/extension/command-table";

vi.mock("vscode", () => ({
  commands: { registerCommand: vi.fn() },
  Disposable: { from: vi.fn() },
  window: { showErrorMessage: vi.fn() },
}));
vi.mock("vscode-languageclient/node", () => ({ ErrorCodes: {}, LSPErrorCodes: {}, ResponseError: class {} }));
beforeEach(() => vi.clearAllMocks());

async function isRun(name, ...args) {
  const run = vi.fn();
  registerTable({}, { [name]: run });
  await commands.registerCommand.mock.lastCall[1](...args);
  return run.mock.calls.length === 1;
}

test.each(["markFor", "confirmHit", "shareTraces"])(
  "%s does not take the open trace for a row that VS Code has lost",
  async (name) => {
    expect(await isRun(name, undefined)).toBe(false);
    expect(window.showErrorMessage).toHaveBeenCalledWith(expect.stringMatching(/nothing was done/));
  },
);

test("a command runs from a key, from a row, and from the title of a view with no focused row", async () => {
  expect(await isRun("confirmHit")).toBe(true);
  expect(await isRun("confirmHit", "7")).toBe(true);
  expect(await isRun("closeTraceFile", undefined)).toBe(true);
  expect(window.showErrorMessage).not.toHaveBeenCalled();
});
