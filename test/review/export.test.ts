import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { writeSetup } from "../../src/review/folder";
import { joinTurnText } from "../../src/traces/trace";
import { fixture, readJsonFile, writeFile } from "../support/files";
import { beside, cast, exportFile, gatherFile } from "../support/review";
import { readPath } from "../support/traces";

/** Starts a review in which a label can be voted for, whether or not the dataset has it. */
const offer = (gathered, label) =>
  writeSetup(`${gathered.dataset.path}.reviews`, {
    plan: {
      format: "tracescope-review",
      version: 1,
      labels: [label, "other"],
      fields: gathered.dataset.mapping,
      scope: "all",
      queue: [],
    },
    guide: "",
    detectors: [],
  });

/** The first trace's label is changed. */
async function exported(name, content, { as = `out-${name}`, label = "né", given = {} } = {}) {
  const file = writeFile(name, content);
  const gathered = await gatherFile(file, { given });
  await offer(gathered, label);
  await cast(file, [["Lead!", gathered.dataset.items[0].id, label]], given);
  const out = path.join(path.dirname(file), as);
  return { file, out, ...(await exportFile(file, out, given)) };
}

test.each([
  [
    "a.json",
    '{"v": 1, // kept\n "samples": [\n  {\n   "text": "a",\n   "Label": "x",\n   "n": 12345678901234567890\n  },\n  {"text": "b", "label": NaN}\n]}',
    '{"v": 1, // kept\n "samples": [\n  {\n   "text": "a",\n   "Label": "n\\u00e9",\n   "n": 12345678901234567890,\n   "original_label": "x",\n   "review_status": "changed"\n  },\n  {"text": "b", "label": NaN, "original_label": null, "review_status": "unreviewed"}\n]}',
  ],
  [
    "a.jsonl",
    '{"text":"a","metadata":{"label":0},"original_label":1}\r\n{"text": broken\r\n{"text":"b"}\r\n',
    '{"text":"a","metadata":{"label":"n\\u00e9"},"original_label":1,"original_label_2": 0,"review_status": "changed"}\r\n{"text": broken\r\n{"text":"b","original_label_2": null,"review_status": "unreviewed"}\r\n',
  ],
  [
    "a.csv",
    '\uFEFFMy title\r\n\r\n;text;label\r\n0;"=a;\r\nb";x\r\n1;short\r\n2;c;y',
    '\uFEFFMy title\r\n\r\n;text;label;original_label;review_status\r\n0;"=a;\r\nb";né;x;changed\r\n1;short\r\n2;c;y;y;unreviewed',
  ],
  ["a.tsv", "id\ttext\n7\ta\n", "id\ttext\tlabel\toriginal_label\treview_status\n7\ta\tné\t\tchanged\n"],
])("%s keeps every byte that is not a label", async (name, before, after) => {
  const { file, out } = await exported(name, before);
  expect([readFileSync(out, "utf8"), readFileSync(file, "utf8")]).toEqual([after, before]);
});

test("a packed file with its own field names comes out packed, with those names", async () => {
  const given = { textField: "said", labelField: "verdict" };
  const { out } = await exported("a.jsonl.gz", gzipSync('{"said": "a", "verdict": 0}\n'), { given, label: 1 });
  expect(JSON.parse(gunzipSync(readFileSync(out)))).toEqual({
    said: "a",
    verdict: 1,
    original_label: 0,
    review_status: "changed",
  });
});

test.each([
  ["chats.parquet", "out.parquet"],
  ["pandas-zstd.parquet", "out.parquet"],
  ["pandas-columns.json", "out.json"],
  ["chats.csv", "out.jsonl"],
  ["chats.parquet", "out.csv"],
  ["inspect.eval", "out.jsonl"],
])("%s reads back from %s with the same traces", async (name, as) => {
  const before = (await readPath(fixture("traces", name))).traces;
  const label = before.find((trace) => trace.label !== null && trace.label !== before[0].label)?.label ?? "new";
  const { out } = await exported(name, readFileSync(fixture("traces", name)), { as, label });
  const after = (await readPath(out)).traces;
  const brief = ({ id, turns }) => [id, joinTurnText(turns), turns.map(({ role }) => role)];
  expect(after.map(brief)).toEqual(before.map(brief));
  expect(after.map((trace) => String(trace.label))).toEqual(
    before.map((trace) => String(joinTurnText(trace.turns) === joinTurnText(before[0].turns) ? label : trace.label)),
  );
  expect(after[0].fields.review_status).toBe("changed");
});

test("no cell of the sheet can act as a formula, and the changes are listed", async () => {
  const file = writeFile("a.json", [{ id: "=1+1", text: "@SUM(1)", label: "-x" }]);
  await offer(await gatherFile(file), "=y");
  const evidence = [{ turn: 0, start: 0, end: 4, quote: "@SUM" }];
  await cast(
    file,
    ["+Ann", "Bo"].map((rater) => [rater, "=1+1", "=y", { note: " =cmd()", evidence }]),
  );
  const { files } = await exportFile(file, path.join(path.dirname(file), "out.json"));
  expect(readJsonFile(files[1])).toEqual([{ id: "=1+1", from: "-x", to: "=y", by: "+Ann, Bo" }]);
  const cells = parse(readFileSync(files[2]), { bom: true }).flat();
  expect(cells).toEqual(expect.arrayContaining(["'=1+1", "' =cmd()", "'@SUM", "'+Ann, Bo", "changed"]));
  expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
});

test.each([
  ["a.json", /an input is never replaced/],
  ["a.json.reviews/Ann.jsonl", /holds the votes/],
  ["other.json", /exists already/],
  ["out.xlsx", /cannot be written as ".xlsx"/],
])("an export to %s is refused, and leaves nothing behind", async (name, message) => {
  const file = writeFile("a.json", [{ text: "a", label: "x" }]);
  await cast(file, [["Ann", 0, "x"]]);
  const folder = path.dirname(file);
  writeFile("other.json", [], folder);
  await expect(exportFile(file, path.join(folder, name))).rejects.toThrow(message);
  expect(readdirSync(folder).sort()).toEqual(["a.json", "a.json.reviews", "other.json"]);
});

test("an export replaces an earlier one, and no other file of that stem", async () => {
  const { file, out } = await exported("a.json", [{ text: "a", label: "x" }], { as: "out.jsonl" });
  const own = writeFile("out.csv", "text,label\nmine,x\n", path.dirname(file));
  expect(await exportFile(file, out)).toMatchObject({ changed: 1 });
  await expect(exportFile(file, own)).rejects.toThrow("exists already");
  expect(readFileSync(own, "utf8")).toContain("mine");
});

test.each([
  ["another dataset's export", ({ file }) => beside(file, "b.json", [{ text: "b" }]), /exists already/],
  ["a sheet that was edited", ({ files }) => appendFileSync(files[2], "Mine,\n"), /sheet.csv exists already/],
  ["an export that was edited", ({ out }) => appendFileSync(out, '{"text": "c"}\n'), /out.jsonl exists already/],
  ["an export of more rows", ({ file }) => beside(file, "a.json", [{ text: "a" }]), /would lose 1 of/],
  ["an export of votes that are gone", ({ file }) => rmSync(`${file}.reviews/Lead.jsonl`), /would lose 1 of/],
])("%s is not replaced unasked, nor any file beside it", async (_, change, message) => {
  const first = await exported("a.json", [{ text: "a" }, { text: "b" }], { as: "out.jsonl" });
  const dataset = change(first) ?? first.file;
  const contents = () => first.files.map((file) => readFileSync(file, "utf8"));
  const before = contents();
  await expect(exportFile(dataset, first.out)).rejects.toThrow(message);
  expect(contents()).toEqual(before);
});

test.each([
  ["out.jsonl", []],
  ["out.csv", ["Left out: 1 row that could not be read."]],
])("%s keeps a broken row, or says that it does not", async (as, notes) => {
  expect(await exported("a.jsonl", '{"text":"a"}\n{broken\n{"text":"b"}\n', { as })).toMatchObject({ notes });
});

test("a folder's bare texts and chats come out as one file", async () => {
  const folder = path.dirname(writeFile("set/a.json", [{ text: "<think>a</think> b", label: "x" }]));
  writeFile("b.json", [{ prompt: "c", completion: "d", label: "x" }], folder);
  await offer(await gatherFile(folder), "y");
  await cast(folder, [["Lead!", "b.json:0", "y"]]);
  const out = `${folder}.jsonl`;
  await exportFile(folder, out);
  const [before, after] = await Promise.all([folder, out].map(async (place) => (await readPath(place)).traces));
  expect(after.map(({ turns }) => turns)).toEqual(before.map(({ turns }) => turns));
  expect(after.map(({ id, label }) => [id, label])).toEqual([
    ["a.json:0", "x"],
    ["b.json:0", "y"],
  ]);
});
