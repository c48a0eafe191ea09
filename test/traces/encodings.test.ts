/** The bytes are those that Python's codecs give. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readUserRows } from "../../src/lenses/user-files";
import { createQuestionParser } from "../../src/operations/choices/questions";
import { readRubric } from "../../src/ask/judges/rubric";
import { storeMapping } from "../../src/lenses/workspace";
import { readPredictionRows } from "../../src/review/predictions/rows";
import { runCli } from "../support/cli";
import { writeFile } from "../support/files";
import { beside, cast, exportFile } from "../support/review";
import { brief, read } from "../support/traces";

/** The second byte of 表 and of 功 is a backslash. */
const WORDS = [
  ["shift_jis", "表示", "955c8ea6"],
  ["cp932", "表", "955c"],
  ["GBK", "中", "d6d0"],
  ["big5", "功", "a55c"],
  ["cp949", "똠방", "8c63b9e6"],
  ["cp1252", "café’s", "636166e99273"],
  ["windows-1251", "Привет", "cff0e8e2e5f2"],
];

/** In each, the word is on line 3. */
const LAYOUTS = {
  "a.csv": 'text\n"a\nWORD"\n',
  "a.jsonl": '\n\n{"text": "a\\nWORD"}\n',
  "a.json": '[{\n"id": 0,\n"text": "a\\nWORD"\n}]',
  "a.txt": "\r\na\r\nWORD",
};
const withWord = (text, hex) => Buffer.from(text.replace("WORD", Buffer.from(hex, "hex").toString("latin1")), "latin1");
const getText = ({ traces }) => traces[0].turns[0].text.trim();

test.each(WORDS)("%s is read where it is named, and otherwise refused with its line", async (encoding, word, hex) => {
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    const bytes = withWord(layout, hex);
    const named = await read(name, bytes, { encoding });
    expect([getText(named), named.problems]).toEqual([`a\n${word}`, []]);
    await expect(read(name, bytes)).rejects.toThrow(/line 3 is not UTF-8 text.*--encoding/);
  }
  expect(getText(await read("a.txt.gz", gzipSync(withWord("WORD", hex)), { encoding }))).toBe(word);
});

test.each([
  ["a header", "a.csv", "Title\ntext,WORD\na,b\n"],
  ["what follows the rows", "a.json", '{"rows": [{"text": "a"}],\n"about": "WORD"}'],
  ["a text's cut last character", "a.txt", "a\nWORD"],
])("so is %s", async (_, name, layout) => {
  await expect(read(name, withWord(layout, "e4b8"))).rejects.toThrow(/line 2 is not UTF-8 text.*--encoding/);
});

test("a last character that is cut costs only its row", async () => {
  const file = await read("a.csv", Buffer.from("text\ncafé\n中").subarray(0, -1));
  expect([brief(file), file.problems]).toEqual([[["0", null, "café"]], [expect.stringMatching(/^3: .*not UTF-8/)]]);
});

test.each([
  ["Shift_JIS", withWord("a\nWORD\n\x95", "955c"), "shift_jis"],
  ["UTF-16LE", Buffer.from("\uFEFF上\n\uFFFD\n\uD83D.", "utf16le"), undefined],
  ["UTF-16BE", Buffer.from("\uFEFF上\r\uFFFD\r\uD83D.", "utf16le").swap16(), undefined],
])("what is not %s is refused too", async (name, bytes, encoding) => {
  await expect(read("a.txt", bytes, { encoding })).rejects.toThrow(`line 3 is not ${name} text`);
});

test("a character may lie across the chunks that a long file is decoded in", async () => {
  const bytes = withWord("aWORD", "8ea6".repeat(600_000));
  expect(getText(await read("a.txt", bytes, { encoding: "shift_jis" }))).toBe(`a${"示".repeat(600_000)}`);
});

test("a byte order mark goes before the name, and UTF-16 needs one or the other", async () => {
  const [marked, bare] = [Buffer.from("\uFEFFcafé"), Buffer.from("café", "utf16le")];
  expect(getText(await read("a.txt", marked, { encoding: "gbk" }))).toBe("café");
  expect(getText(await read("a.txt", bare, { encoding: "utf_16_le" }))).toBe("café");
  await expect(read("a.txt", bare)).rejects.toThrow("--encoding");
});

test("a file that has been saved as UTF-8 since its encoding was stored is refused", async () => {
  const traces = writeFile("a.txt", `${"a".repeat(2 ** 21 - 1)}é`);
  const rubric = beside(traces, "r.txt", "Yes or no: café?");
  const rows = beside(traces, "p.csv", "id,prediction\n0,café\n");
  const ascii = beside(traces, "b.txt", "cafe");
  await storeMapping(path.dirname(traces), path.dirname(traces), { encoding: "cp1252" });
  const reason = /valid UTF-8, though tracescope\.json gives it as windows-1252\. Make that "encoding" utf-8/;
  expect(await runCli(["traces", traces])).toMatchObject({ status: 1, stderr: expect.stringMatching(reason) });
  await expect(readRubric(rubric)).rejects.toThrow(reason);
  await expect(readPredictionRows(rows)).rejects.toThrow(reason);
  expect(await runCli(["traces", ascii])).toMatchObject({ status: 0 });
});

test("--encoding is obeyed even where the bytes are valid UTF-8", async () => {
  const file = await read("a.txt", withWord("WORD", "c3a9"), { encoding: "gbk" });
  expect([getText(file), file.problems]).toEqual(["茅", [expect.stringContaining("looks like UTF-8")]]);
});

test("rubrics, predictions and questions are read in the encoding of their entry, or refused whole", async () => {
  const rubric = writeFile("r.txt", withWord("Yes or no:\nWORD?", "955c"));
  const rows = beside(
    rubric,
    "p.csv",
    withWord('question,choices,prediction\nWORD,"[""a"",""b""]",WORD\nq,[],x\n'.replace("WORD", "\x95\\"), "955c"),
  );
  const readAll = () => [
    readRubric(rubric).then(({ template }) => template),
    readPredictionRows(rows).then(([{ answer }]) => answer),
    readUserRows(rows, createQuestionParser(), {}).then(({ items }) => items[0].turns[0].text),
  ];
  const reasons = (await Promise.allSettled(readAll())).map(({ reason }) => reason.message);
  expect(reasons).toEqual(Array(3).fill(expect.stringMatching(/line 2 is not UTF-8 text.*"Choose the Encoding"/)));
  for (const file of [rubric, rows]) await storeMapping(file, undefined, { encoding: "shift_jis" });
  expect(await Promise.all(readAll())).toEqual([expect.stringContaining("表?"), "表", "表"]);
});

test.each([
  [
    "a.csv",
    "WORD\ntext,label,note\nWORD,x,WORD\nb,y,\n",
    "\uFEFF表\ntext,label,note,original_label,review_status\n表,y,表,x,changed\nb,y,,y,unreviewed\n",
  ],
  [
    "a.jsonl",
    '// WORD\n{"text":"WORD","label":"x"}\n{"WORD\n{"text":"b","label":"y"}',
    expect.stringMatching(/^\/\/ 表\n\{"text":"表","label":"y".*\n\{"表\n/),
  ],
])("the export of %s is UTF-8, with all that the file held", async (name, layout, expected) => {
  const [file, given] = [
    writeFile(name, Buffer.from(layout.replaceAll("WORD", "\x95\\"), "latin1")),
    { encoding: "shift_jis" },
  ];
  await cast(file, [["Lead!", 0, "y"]], given);
  const { files } = await exportFile(file, path.join(path.dirname(file), `out-${name}`), given);
  expect(readFileSync(files[0], "utf8")).toEqual(expected);
});

test("the option goes before a file's entry, which keeps its comments when it is changed", async () => {
  const file = writeFile("a.txt", withWord("WORD", "cff0"));
  const settings = beside(
    file,
    "tracescope.json",
    '{"version": 1, "files": {"a.txt": {\n// From Olga.\n"idField": "n"}}}',
  );
  await storeMapping(file, undefined, { encoding: "cp1251", labelField: undefined });
  const [stored, typed, unknown] = await Promise.all(
    [[], ["--encoding", "latin-1"], ["--encoding", "klingon"]].map((option) =>
      runCli(["traces", file, "--json", ...option]),
    ),
  );
  expect([stored, typed].map((result) => result.objects()[0].turns[0].text)).toEqual(["Пр", "Ïð"]);
  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining("no encoding of that name") });
  expect(readFileSync(settings, "utf8")).toContain("From Olga.");
});
