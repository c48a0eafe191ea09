import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { OpenFile } from "../../src/api/editor/files/open-file";
import { Scores } from "../../src/api/editor/list/scores";
import { Session } from "../../src/session/session";
import { jsonLines, writeFile } from "../support/files";

/** A file that is rewritten after its traces were found, and before its opening has ended. */
async function rewrittenWhileOpening() {
  const file = writeFile("a.jsonl", jsonLines({ id: "a", text: "old" }));
  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const client = { withProgress: (signal, work) => work({ signal }).then(() => ended) };
  const onListChange = () => undefined;
  const open = new OpenFile(file, {
    client,
    scores: new Scores(onListChange),
    onListChange,
    session: new Session({}, {}),
    lens: { buildHost: (task) => task },
  });
  onTestFinished(() => open.dispose());
  await open.refresh();
  expect(open.state).toBe("opening");
  writeFileSync(file, jsonLines({ id: "b", text: "put first" }, { id: "a", text: "new" }));
  setImmediate(end);
  return open;
}

test.for([
  ["a", "new"],
  ["b", "put first"],
])("trace %s comes from the file as it is now", async ([id, text]) => {
  const open = await rewrittenWhileOpening();
  expect((await open.trace(id)).turns).toMatchObject([{ text }]);
});

test("and so does the whole", async () => {
  const open = await rewrittenWhileOpening();
  expect([...(await open.whole()).traces].map(({ id }) => id)).toEqual(["b", "a"]);
});
