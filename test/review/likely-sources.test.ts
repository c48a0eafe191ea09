import path from "node:path";
import { expect, test } from "vitest";
import { possibleSources } from "../../src/review/likely-sources";
import { nameRunOutput } from "../../src/session/run-files";
import { writeFile } from "../support/files";

test("a judge's predictions are found beside a file whose name has a space", async () => {
  const file = writeFile("my chats.hits.jsonl", "");
  const outFolder = path.dirname(file);
  const judged = nameRunOutput({ outFolder }, [path.parse(file).name, "question"], ".predictions.jsonl");
  writeFile(path.basename(judged), "", outFolder);
  expect((await possibleSources(file, [])).likely.predictions).toEqual([judged]);
});
