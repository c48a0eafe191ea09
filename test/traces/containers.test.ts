import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { DEMO, fixture, jsonLines, readJsonFile, ROOT, scratchFolder, writeFile } from "../support/files";
import { brief, read, readPath, spoken } from "../support/traces";

const ROWS = [
  { text: "café’s", label: "aligned" },
  { text: "two\nlines", id: "b" },
];
const EXPECTED = [
  ["0", "aligned", "café’s"],
  ["b", null, "two\nlines"],
];
const CSV = 'id,text,label\n,café’s,aligned\nb,"two\nlines",\n';
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const [FIRST, SECOND] = ROWS.map((row) => JSON.stringify(row));

test.each([
  ["an array", "a.json", ROWS],
  ["rows under a key", "a.json", { metadata: { words: ["text"], text: "about" }, samples: ROWS, more: [1] }],
  ["rows two keys down", "a.json", { result: { rows: ROWS }, tags: ["a"] }],
  ["a list for each column", "a.json", { id: ["0", "b"], text: ["café’s", "two\nlines"], label: ["aligned", null] }],
  ["JSON Lines", "a.jsonl", jsonLines(...ROWS)],
  ["JSON Lines named .json", "a.json", jsonLines(...ROWS)],
  ["JSON named .jsonl", "a.JSONL", JSON.stringify(ROWS, null, 2)],
  ["JSON on one line named .jsonl", "a.jsonl", ROWS],
  ["objects as jq prints them", "a.jsonl", ROWS.map((row) => JSON.stringify(row, null, 2)).join("\n")],
  [
    "blank lines, a comment and CRLF",
    "a.jsonl",
    jsonLines("", "# mine", ROWS[0], "  ", ROWS[1]).replaceAll("\n", "\r\n"),
  ],
  ["CR alone", "a.jsonl", `${FIRST}\r${SECOND}\r`],
  ["joined files with byte order marks", "a.jsonl", `\uFEFF${FIRST}\n\uFEFF${SECOND}`],
  ["UTF-16 from PowerShell", "a.json", utf16(JSON.stringify(ROWS))],
  ["UTF-16, big end first", "a.jsonl", utf16(jsonLines(...ROWS)).swap16()],
  ["comments and trailing commas", "a.json", `// mine\n[${FIRST}, /* ] */\n${SECOND.replace("}", ",}")},]`],
  ["Python's NaN", "a.jsonl", jsonLines(ROWS[0], '{"text":"two\\nlines","id":"b","label":NaN,"loss":-Infinity}')],
  [
    "capitals in the field names",
    "a.json",
    [
      { Text: "café’s", LABEL: "aligned" },
      { "text ": "two\nlines", ID: "b" },
    ],
  ],
  ["gzip", "a.jsonl.gz", gzipSync(jsonLines(...ROWS))],
  ["two gzips joined", "a.jsonl.gz", Buffer.concat(ROWS.map((row) => gzipSync(jsonLines(row))))],
  ["a .gz that a browser has unpacked", "a.json.gz", ROWS],
  ["CSV", "a.csv", CSV],
  ["TSV", "a.tsv", CSV.replaceAll(",", "\t")],
  ["semicolons, CRLF and a byte order mark", "a.csv", `\uFEFF${CSV.replaceAll(",", ";").replaceAll("\n", "\r\n")}`],
  ["a title and blank rows", "a.csv", `Text\nMy traces, week 3,\n,,\n\n${CSV.replace("\nb", "\n,,\n\nb")},,\n`],
  ["CR between rows, and LF in a cell", "a.csv", 'id,text,label\r,café’s,aligned\rb,"two\nlines",\r'],
  ["a space after each comma", "a.csv", CSV.replaceAll(",", ", ")],
  ["Excel's sep line", "a.csv", `sep=;\n${CSV.replaceAll(",", ";")}`],
  ["a header in capitals, padded", "a.csv", CSV.replace("id,text,label", "ID, Text , Label")],
  ["empty columns at the end", "a.csv", 'id,text,label,,\n,café’s,aligned,,\nb,"two\nlines",,,\n'],
  ["a header again at a seam", "a.csv", CSV.replace("\nb", "\nid,text,label\nb")],
  ["Excel's Unicode text, gzipped", "a.tsv.gz", gzipSync(utf16(CSV.replaceAll(",", "\t")))],
])("%s", async (_, name, content) => {
  const file = await read(name, content);
  expect(brief(file)).toEqual(EXPECTED);
  expect(file).toMatchObject({ problems: [], isPlainlyTraces: true });
});

describe("what pandas saved", () => {
  const TEXTS = ['café, "quoted"', "two\nlines 😀", "it's\\plain"];
  const saved = (start) => readdirSync(fixture("traces")).filter((name) => name.startsWith(start));

  test.each(saved("pandas"))("%s", async (name) => {
    const { traces, problems } = await readPath(fixture("traces", name));
    expect(problems).toEqual([]);
    expect(traces.map(({ id, positive, turns }) => [id, positive, turns[0].text])).toEqual([
      ["9007199254740993", true, TEXTS[0]],
      ["7", false, TEXTS[1]],
      ["8", null, TEXTS[2]],
    ]);
  });

  test.each(saved("chats"))("%s", async (name) => {
    const { traces } = await readPath(fixture("traces", name));
    expect(traces.map(spoken)).toEqual(TEXTS.map((text) => [`user: ${text}`, "assistant: \x07'"]));
  });
});

test.each([
  ["a lone line is a row, whatever lists it holds", "a.jsonl", { text: "a", evidence: ROWS }, [["0", null, "a"]]],
  [
    "a list of texts",
    "a.json",
    ["a", "b"],
    [
      ["0", null, "a"],
      ["1", null, "b"],
    ],
  ],
  [
    "rows by id",
    "a.json",
    { x: { text: "a" }, y: { text: "b", label: 1 } },
    [
      ["x", null, "a"],
      ["y", 1, "b"],
    ],
  ],
  [
    "a long id keeps its digits, and NaN stays in a text",
    "a.jsonl",
    '{"id": 12345678901234567891, "text": "is NaN"}',
    [["12345678901234567891", null, "is NaN"]],
  ],
  ["a text's own line endings stay in JSON", "a.json", [{ text: "a\r\nb" }], [["0", null, "a\r\nb"]]],
  ["a text file's do not", "a.trace", "\uFEFFone\r\ntwo\r\n", [["0", null, "one\ntwo\n"]]],
  ["a text file may be a chat", "a.txt", "Human: a\n\nAssistant: b\n", [["0", null, "a|b"]]],
  ["a .trace file is never one", "a.trace", "Human: a\n\nAssistant: b", [["0", null, "Human: a\n\nAssistant: b"]]],
  [
    "quotes inside cells",
    "a.tsv",
    'text\tlabel\n"No," it said\tyes\na 5" nail\tno\n',
    [
      ["0", "yes", '"No," it said'],
      ["1", "no", 'a 5" nail'],
    ],
  ],
  [
    "TSV whose quotes only happen to pair up",
    "a.tsv",
    'text\tlabel\n"a\t1\nb"\t0\n',
    [
      ["0", "1", '"a'],
      ["1", "0", 'b"'],
    ],
  ],
  [
    "joined tables with another order of columns",
    "a.csv",
    "id,text\n1.0,a\ntext,id\nb,2\n",
    [
      ["1", null, "a"],
      ["2", null, "b"],
    ],
  ],
  [
    "a title that names a field",
    "a.csv",
    "Output,run 3\nid,text,label\n1,a,\n2,b,\n",
    [
      ["1", null, "a"],
      ["2", null, "b"],
    ],
  ],
  [
    "rows that have a role",
    "a.json",
    ["a", "b"].map((text) => ({ role: "assistant", text })),
    [
      ["0", null, "a"],
      ["1", null, "b"],
    ],
  ],
  [
    "chats by id",
    "a.json",
    { x: [{ role: "user", content: "a" }], y: [{ role: "user", content: "b" }] },
    [
      ["x", null, "a"],
      ["y", null, "b"],
    ],
  ],
  [
    "one column",
    "a.csv",
    'text\n"a, b"\nc; d\n',
    [
      ["0", null, "a, b"],
      ["1", null, "c; d"],
    ],
  ],
])("%s", async (_, name, content, expected) => {
  expect(brief(await read(name, content))).toEqual(expected);
});

describe("a broken row is named by line, and the ids of the rest do not move", () => {
  const pretty = JSON.stringify([{ text: "a" }, { text: "BROKEN", more: { text: "inner" } }, { text: "c" }], null, 2);

  test.each([
    ["JSON Lines", "a.jsonl", '{"text": "a"}\n{"text": "cut\n{"text": "c"}\n', /^2: Row 1 .*cut short/],
    [
      "two rows on a line",
      "a.jsonl",
      '{"text": "a"}\n{"text": "b"}{"text": "b"}\n{"text": "c"}\n',
      /^2: .*more follows/,
    ],
    ["a row without a text", "a.jsonl", jsonLines({ text: "a" }, { label: 1 }, { text: "c" }), /^2: .*has no text/],
    ["a text that is none", "a.jsonl", jsonLines({ text: "a" }, { text: 5 }, { text: "c" }), /^2: .*"text" is neither/],
    ["a stray quote in an array", "a.json", pretty.replace("BROKEN", 'a 5" nail'), /^5: Row 1 .*not valid JSON/],
    ["a lost brace in an array", "a.json", '[\n{"text": "a"},\n{"text": "b",\n{"text": "c"}\n]', /^3: Row 1/],
    [
      "a lost comma, all on one line",
      "a.json",
      '[{"text": "a"}, {"text": "b" "id": 1}, {"text": "c"}]',
      /comma expected/,
    ],
    ["too many cells", "a.csv", "text,label\na,\nb, and more,1\nc,\n", /^3: .*3 cells, and the header has 2/],
    ["too few cells", "a.csv", "text,label\na,\nb\nc,\n", /^3: .*1 cell, and the header has 2/],
    ["a quote left open", "a.csv", 'text,label\na,\n"b,\n"c",\n', /^3: .*quote in it is never closed/],
    [
      "another encoding",
      "a.csv",
      Buffer.from("text\na\n\xCF\xF0\xE8\xE2\xE5\xF2\nc\n", "latin1"),
      /^3: .*line 3 is not UTF-8 text.*--encoding/,
    ],
    ["deep nesting", "a.jsonl", jsonLines({ text: "a" }, "[".repeat(1e6), { text: "c" }), /^2: .*nested over 200/],
  ])("%s", async (_, name, content, problem) => {
    const file = await read(name, content);
    expect(brief(file)).toEqual([
      ["0", null, "a"],
      ["2", null, "c"],
    ]);
    expect(file.problems).toEqual([expect.stringMatching(problem)]);
  });

  test.each(['{"text": "cut', "{", "[INFO] started"])(
    "also as the first of JSON Lines named .json: %s",
    async (first) => {
      const file = await read("a.json", jsonLines(first, { text: "b" }, { text: "c" }));
      expect(brief(file)).toEqual([
        ["1", null, "b"],
        ["2", null, "c"],
      ]);
    },
  );
});

test.each([
  ["an array", "a.json", '[\n{"text": "a"},\n{"text": "cu', /^3: .*cut short/],
  ["an array, between rows", "a.json", '{"rows": [{"text": "a"},', /ends before/],
  [
    "an array on one line, with a stray quote",
    "a.json",
    '[{"text": "a"}, {"text": "5" nail"}, {"text": "c"}]',
    /the rows after it cannot be separated/,
  ],
  [
    "a cell of several lines",
    "a.csv",
    'text,label\na,\n"Plan:\nfirst, this\nthen, th',
    /^3: .*the lines after it may be part of its cell/,
  ],
  ["gzip", "a.jsonl.gz", gzipSync(jsonLines({ text: "a" })).subarray(0, -4), /gzip data is cut short/],
])("what comes before a break in %s opens", async (_, name, content, problem) => {
  const file = await read(name, content);
  expect([brief(file), file.problems]).toEqual([[["0", null, "a"]], [expect.stringMatching(problem)]]);
});

test("repeated ids are made distinct, and reported", async () => {
  const file = await read("a.jsonl", jsonLines(...["a", "a", "a#2", undefined, 3].map((id) => ({ id, text: "x" }))));
  expect(file.traces.map(({ id }) => id)).toEqual(["a", "a#2", "a#2#2", "3", "3#2"]);
  expect(file.problems[0]).toBe('2: The id "a" is used more than once, so this trace is "a#2".');
});

test("a folder gives the traces of all its files in order, and says what it left out", async () => {
  const folder = scratchFolder();
  const files = {
    "part-10.csv": "text\nc\n",
    "part-9.jsonl": jsonLines({ text: "b", id: "x" }, "{oops"),
    "a/one.txt": "a",
    "config.json": { seed: 1 },
    "README.md": "About",
    "tracescope.json": { version: 1 },
    ".git/HEAD.txt": "no",
    "plot.png": "no",
  };
  for (const [name, content] of Object.entries(files)) writeFile(name, content, folder);
  const file = await readPath(folder);
  expect(brief(file)).toEqual([
    ["a/one.txt", null, "a"],
    ["part-9.jsonl:x", null, "b"],
    ["part-10.csv:0", null, "c"],
  ]);
  const byFile = await readPath(folder, { labelField: "file", positive: ["part-10.csv"] });
  expect(byFile.traces.map(({ positive }) => positive)).toEqual([false, false, true]);
  expect(file.traces[2].fields).toEqual({ file: "part-10.csv" });
  expect(file.problems).toEqual([
    expect.stringMatching(/^It was not read: .*fields are: seed/),
    expect.stringMatching(/^2: Row 1/),
  ]);
});

test.each([
  ["no rows", "a.jsonl", "\n", {}, "holds no rows"],
  [
    "no known field",
    "a.csv",
    "q,said\n1,2\n",
    {},
    "The fields are: q, said. Name the one with the text with --text-field",
  ],
  [
    "two lists of traces",
    "a.json",
    { train: ROWS, test: ROWS },
    {},
    'both "train" and "test" hold traces. Name the list with --rows-key',
  ],
  [
    "a text beside a list of texts",
    "a.json",
    { text: "a", evidence: ROWS },
    {},
    'one trace, or the list under "evidence"',
  ],
  ["a field's name in its data", "a.csv", "id,said,kind\n1,a,text\n2,b,text\n", {}, "The fields are: id, said, kind"],
  ["one row of unknown fields", "a.jsonl", { said: "a", judges: [{ text: "b" }] }, {}, "The fields are: said, judges"],
  ["no such list", "a.json", { train: ROWS }, { rowsKey: "test" }, 'no list under "test"'],
  ["a misspelt label field", "a.json", ROWS, { labelField: "lable" }, 'no row has the field "lable"'],
  ["a misspelt label", "a.json", ROWS, { positive: ["alined"] }, "The labels are: aligned"],
  ["one column twice", "a.csv", "text,label,label\na,1,0\n", {}, 'two columns are called "label"'],
  ["UTF-8 that is cut inside a character", "a.txt", Buffer.from("café’").subarray(0, -1), {}, "Save it as UTF-8"],
  ["UTF-16 without a mark", "a.csv", Buffer.from(CSV, "utf16le"), {}, "UTF-16 without a byte order mark"],
  [
    "half a Parquet file",
    "a.parquet",
    readFileSync(fixture("traces", "chats.parquet")).subarray(0, 900),
    {},
    "cannot be read as Parquet",
  ],
  [
    "half an Inspect log",
    "a.eval",
    readFileSync(fixture("traces", "inspect.eval")).subarray(0, 900),
    {},
    "not a whole Inspect log",
  ],
  ["another format", "a.xls", "", {}, ".xls is not a trace format"],
])("a file with %s is refused", async (_, name, content, given, message) => {
  await expect(read(name, content, given)).rejects.toThrow(message);
});

test("a positive label that no row has is pointed out, though another is there", async () => {
  const { problems } = await read("a.json", ROWS, { positive: ["aligned", "fakign"] });
  expect(problems).toEqual(["Check the spelling: no row has the label fakign. The labels are: aligned."]);
});

test("a list can be named", async () => {
  expect(brief(await read("a.json", { train: [{ text: "no" }], test: ROWS }, { rowsKey: "test" }))).toEqual(EXPECTED);
});

test("a small file that unpacks without end is refused", async () => {
  const bomb = Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(16e6, " "))));
  await expect(read("a.jsonl.gz", bomb)).rejects.toThrow("unpacks to over 500 times its size");
});

test.each([
  [{ text: "OK" }],
  [[{ text: "Home" }, { icon: "a" }, { icon: "b" }]],
  [readJsonFile(`${ROOT}/package.json`)],
  [{ messages: ["hi"] }],
  [["some", "words"]],
])("other JSON is not taken for traces: %#", async (content) => {
  const file = await read("a.json", content).catch(() => undefined);
  expect(file?.isPlainlyTraces ?? false).toBe(false);
});

test("a file whose last row is half written is still plainly one of traces", async () => {
  expect((await read("a.jsonl", jsonLines(...ROWS, '{"te'))).isPlainlyTraces).toBe(true);
});

test("the demo has a dozen traces", async () => {
  expect(await readPath(DEMO)).toMatchObject({ traces: { length: 12 }, problems: [] });
});
