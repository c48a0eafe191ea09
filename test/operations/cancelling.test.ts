import { expect, test } from "vitest";
import { openSession } from "../../src/api";
import { Session } from "../../src/session/session";
import { EngineDied } from "../../src/store/errors";
import { scratchFolder, writeFile } from "../support/files";

test.each([
  [true, "AbortError"],
  [false, "EngineDied"],
])("where the engine dies and cancelled is %s, a task fails with %s", async (isCancelled, name) => {
  const controller = new AbortController();
  const session = new Session({}, { workspaceFolder: scratchFolder() });
  const task = session.runTask({ signal: controller.signal }, () => {
    if (isCancelled) controller.abort();
    return Promise.reject(new EngineDied("The engine stopped (SIGINT)."));
  });
  await expect(task).rejects.toMatchObject({ name });
});

test("a closed session says that it is closed", async () => {
  const session = openSession();
  session.close();
  await expect(session.listTraces({ file: writeFile("a.txt", "Hello.") })).rejects.toThrow("The session is closed.");
});
