import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { layOutPage } from "../../src/api/editor/files/pages";
import { fixture } from "../support/files";
import { startAsExtension } from "../support/server";
import { readOneTrace } from "../support/traces";

const CODE = 'for port in ports:\n    print("the tide at", port, "is", look_up(port))';
const { turns, fields } = await readOneTrace({
  tools: [{ type: "function", function: { name: "run", description: "Runs code." } }],
  messages: [
    { role: "user", content: "Go." },
    { role: "assistant", tool_calls: [{ id: "a", function: { name: "run", arguments: { code: CODE, quiet: true } } }] },
    { role: "tool", tool_call_id: "a", content: "4 m" },
  ],
  judge_notes: "It ran.\nuser",
  grade: 7,
});
const page = layOutPage("Title", turns, fields);
const lines = page.text.split("\n");

test("a page has the tools, the calls with a line for each argument, the results and the fields", () => {
  expect(page.headings.map(({ line }) => lines[line])).toEqual([
    "tools · run",
    "user",
    "assistant · tool call",
    "tool · run",
    "fields · not read by the model",
  ]);
  expect(page.text).toContain('"description": "Runs code."');
  expect(page.text).toContain('run({\n  "code":"for port in ports:\\n\n        print(');
  expect(page.text).toContain("judge_notes: It ran.\n    user\ngrade: 7\n");
});

test("each character of a turn is mapped to itself on the page, and back", () => {
  turns.forEach(({ text }, turn) => {
    for (let start = 0; start < text.length; start++) {
      const span = { start, end: start + 1 };
      const range = page.map.getRange(turn, span);
      expect(lines[range.start.line].slice(range.start.character, range.end.character)).toBe(text[start]);
      expect(page.map.spansIn(range)).toEqual([{ turn, span }]);
    }
  });
});

test("an Inspect log opens unasked, and a sample's title has its target and grade", async () => {
  const server = await startAsExtension();
  const uri = pathToFileURL(fixture("traces", "inspect.eval")).href;
  expect(await server.request("openTraceFile", { uri, insist: false })).toBe(true);
  const { traces } = await server.list(uri);
  const { text } = await server.request("page", { uri: traces.find(({ id }) => id === "10").page });
  expect(text.split("\n")[0]).toBe("Trace 10 · target: dog · includes: I · inspect.eval");
});
