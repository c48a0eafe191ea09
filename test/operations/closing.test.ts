import { expect, test } from "vitest";
import { openSession } from "../../src/api";
import { writeFile } from "../support/files";

test("a closed session says that it is closed", async () => {
  const session = openSession();
  session.close();
  await expect(session.listTraces({ file: writeFile("a.txt", "Hello.") })).rejects.toThrow("The session is closed.");
});
