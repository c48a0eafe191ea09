/** What a user types for a field, which the command line and the form read alike. */
import { Command } from "commander";
import { expect, test } from "vitest";
import * as z from "zod";
import { field, sections } from "../../src/api";
import { describeFields, formatCsv } from "../../src/api/front-end";
import { addFields } from "../../src/cli/options";
import { parseField } from "../../src/protocol/fields";

const indices = z.array(z.int().min(0));
const SCHEMAS = {
  count: z.int().min(1),
  rate: z.number(),
  indices,
  wordOrIndices: z.union([z.enum(["all"]), indices]),
  roles: z.array(z.enum(["user", "tool"])),
};

function parse(key, typed) {
  const [described] = describeFields(z.object({ [key]: field(SCHEMAS[key].optional(), "") }));
  return parseField(described, typed);
}

test.each([
  ["count", " 12 ", 12],
  ["rate", "1e-3", 0.001],
  ["indices", "4-8", [4, 5, 6, 7, 8]],
  ["indices", "0, 2 – 3 9,", [0, 2, 3, 9]],
  ["indices", "#374, #12", [374, 12]],
  ["wordOrIndices", "all", "all"],
  ["wordOrIndices", "3,17", [3, 17]],
  ["roles", "tool, user", ["tool", "user"]],
])("%s takes %j", (key, typed, value) => expect(parse(key, typed)).toEqual({ value }));

test.each([
  ["count", "0", "1 or more"],
  ["count", "1.5", "whole number"],
  ["rate", "", "a number"],
  ["rate", "0,5", "a number"],
  ["indices", "8-4", "range such as"],
  ["indices", "-1", "whole number"],
  ["indices", "0-99999999999", "range such as"],
  ["wordOrIndices", "most", "whole number"],
  ["roles", "user,model", "user, tool"],
])("%s refuses %j", (key, typed, problem) => expect(parse(key, typed).problem).toContain(problem));

test("a table's CSV has every digit, an interval beside its figure, and no formula", () => {
  const rows = [
    { name: "=1+1", auroc: 0.123456, interval: [0.1, 0.2] },
    { name: "b", auroc: null, interval: null },
  ];
  const columns = [
    { title: "Name", cell: ({ name }) => name },
    { title: "AUROC", cell: sections.estimateCell },
  ];
  expect(formatCsv(sections.table(rows, columns)).split("\n")).toEqual([
    '\uFEFF"Name","AUROC","AUROC, detail"',
    `"'=1+1",0.123456,"0.100 to 0.200"`,
    '"b",,',
    "",
  ]);
});

test("an option that is given twice adds to a list that accumulates, and replaces any other", () => {
  const names = z.array(z.string()).optional();
  const input = z.object({ raters: field(names, "", { accumulates: true }), roles: field(names, "") });
  const command = new Command();
  const values = addFields(command, describeFields(input));
  command.parse("--raters a,b --raters c --roles a,b --roles c".split(" "), { from: "user" });
  expect(values).toEqual({ raters: ["a", "b", "c"], roles: ["c"] });
});
