import { expect, test } from "vitest";
import { readCodeBlocks } from "../support/manual";
import { read } from "../support/traces";

test("every example of a row in the manual opens as the turns that it shows", async () => {
  const files = await Promise.all(readCodeBlocks("docs/traces.md", "jsonl").map((text) => read("a.jsonl", text)));
  const chat = "user assistant";

  expect(files.flatMap(({ problems }) => problems)).toEqual([]);
  expect(files.map(({ traces }) => traces.map(({ turns }) => turns.map(({ role }) => role).join(" ")))).toEqual([
    ["text", "reasoning text", "user reasoning assistant", ...Array(7).fill(chat)],
    [chat],
    [chat, chat],
    [chat, chat, `system ${chat}`],
  ]);
});
