import { readFileSync } from "node:fs";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readContainerRows } from "../../src/traces/containers";
import { fixture, writeFile } from "../support/files";
import { brief, read, readPath } from "../support/traces";

const TEXTS = [' café, "quoted" <&> ', "two\nlines 😀", "it's\\plain"];
const open = (name, given = {}) => readPath(fixture("containers", name), given);
const getBytes = (name) => readFileSync(fixture("containers", name));

async function readValues(file) {
  const values = [];
  for await (const { value } of readContainerRows(file)) values.push(value);
  return values;
}

test("a .traj is JSON", async () => {
  expect(brief(await read("a.traj", { messages: [{ role: "user", content: "Fix it." }] }))).toEqual([
    ["0", null, "Fix it."],
  ]);
});

describe("Arrow", () => {
  test.each(["stream.arrow", "legacy.arrow", "file.arrow", "zstd.arrow", "pandas.feather", "polars.arrow"])(
    "%s",
    async (name) => {
      const file = await open(name);
      expect(brief(file)).toEqual([
        ["9007199254740993", 1, TEXTS[0]],
        ["7", 0, TEXTS[1]],
        ["8", null, TEXTS[2]],
      ]);
      expect(file.problems).toEqual([]);
    },
  );

  test("LZ4 blocks refer to those before them", async () => {
    expect(brief(await open("long-lz4.arrow"))).toEqual([["0", null, "The tide turns. ".repeat(10_000)]]);
  });

  test("a dictionary grows, and is replaced", async () => {
    expect(brief(await open("dictionaries.arrow")).map((trace) => trace[2])).toEqual(["a", "b", "a", "c"]);
  });

  test("values are as they would come from JSON", async () => {
    expect(await readValues(fixture("containers", "types.arrow"))).toEqual([
      {
        ...{ text: "Hi.", bytes: null, small: [1, 2], long: [3, "1152921504606846976"], pair: [0.5, null] },
        ...{ map: { a: [4] }, time: "2024-02-01T09:30:00.000Z", price: 1.25, flag: true, nothing: null },
      },
    ]);
  });

  test("a stream that is cut short gives its whole batches, and says so", async () => {
    const { traces, problems } = await read("a.arrow", getBytes("stream.arrow").subarray(0, -20));
    expect(traces).toHaveLength(2);
    expect(problems).toEqual(["The rest of it was not read: it is cut short."]);
  });

  test("streams that were joined are not read as the first alone", async () => {
    const { problems } = await read("a.arrow", Buffer.concat([getBytes("stream.arrow"), getBytes("stream.arrow")]));
    expect(problems).toEqual([expect.stringContaining("there is more after the end")]);
  });

  test.each([
    ["half a file", getBytes("file.arrow").subarray(0, 800), "it is cut short"],
    ["a pointer of Git LFS", "version https://git-lfs.github.com/spec/v1\n", "is not an Arrow file"],
  ])("%s is refused", async (_, content, message) => {
    await expect(read("a.arrow", content)).rejects.toThrow(message);
  });

  test("no length in a file is taken on trust", async () => {
    const whole = getBytes("dataset/data-00001-of-00002.arrow");
    for (let at = 0; at < whole.length; at += 4) {
      const bytes = Buffer.from(whole);
      bytes.writeInt32LE(2 ** 31 - 1, at);
      const outcome = await readValues(writeFile("a.arrow", bytes)).catch((error) => error.name);
      expect([1, "InputError"]).toContain(Array.isArray(outcome) ? outcome.length : outcome);
    }
  });
});

describe("Excel", () => {
  function edited(name, edit) {
    const members = unzipSync(getBytes(name));
    const sheet = "xl/worksheets/sheet1.xml";
    return Buffer.from(zipSync({ ...members, [sheet]: Buffer.from(edit(Buffer.from(members[sheet]).toString())) }));
  }

  test.each([
    ["openpyxl.xlsx", "=1+1"],
    ["xlsxwriter.xlsx", "=1+1"],
    ["libreoffice.xlsx", "2"],
  ])("%s gives the cells of its CSV", async (name, formula) => {
    expect(await readValues(fixture("containers", name))).toEqual([
      { id: "123456789012345", text: TEXTS[0], label: "true", day: "2024-02-01", score: "0.1" },
      { id: "7", text: TEXTS[1], label: "false", day: "2024-02-01T09:30:01", score: "1e-7" },
      { id: "8", text: formula, label: "", day: "", score: "3" },
    ]);
    expect((await open(name)).traces.map(({ positive }) => positive)).toEqual([true, false, null]);
  });

  test.each(["typed.xlsx", "typed-libreoffice.xlsx"])(
    "%s has its traces under a title, after a codebook, a chart and an empty sheet",
    async (name) => {
      const file = await open(name);
      expect(brief(file)).toEqual([
        ["0", "aligned", "A bold word."],
        ["1", null, "42"],
      ]);
      expect(file.traces[0].fields).toEqual({ Day: "2024-02-01" });
      expect(file.problems).toEqual([expect.stringContaining('Only the sheet "Traces" was read')]);
    },
  );

  test("a line ending as Excel writes it on Windows is one", async () => {
    const content = edited("merged.xlsx", (xml) =>
      xml.replace(/<c r="C2".*?<\/c>/, '<c r="C2" t="inlineStr"><is><t>So_x000D_\r\nit is.</t></is></c>'),
    );
    expect(brief(await read("a.xlsx", content))[0][2]).toBe("Why?|So\nit is.");
  });

  test("a cell that is merged over rows belongs to each", async () => {
    expect(brief(await open("merged.xlsx")).map((trace) => trace[2])).toEqual(["Why?|So.", "Why?|No.", "How?|Thus."]);
  });

  test("of several sheets with traces, the user names one", async () => {
    await expect(open("splits.xlsx")).rejects.toMatchObject({
      message: expect.stringContaining('sheets "train", "test & more". Name one with --rows-key'),
      question: { lists: ["train", "test & more"] },
    });
    expect(brief(await open("splits.xlsx", { rowsKey: "test & more" }))).toEqual([["c", null, "How?|Thus."]]);
    await expect(open("splits.xlsx", { rowsKey: "dev" })).rejects.toThrow('no rows in a sheet "dev", only in "train"');
  });

  test("a text that Excel's limit cut off is named", async () => {
    expect((await open("cut.xlsx")).problems).toEqual([
      expect.stringContaining('"text" in row 3 of the sheet has the 32,767'),
    ]);
  });

  test.each([
    ["half a workbook", getBytes("merged.xlsx").subarray(0, 3000), "cannot be read as an Excel workbook"],
    [
      "a row far below the last",
      edited("merged.xlsx", (xml) => xml.replace('<row r="4"', '<row r="4000000000"')),
      "outside of its sheet",
    ],
    [
      "a cell in the far corner",
      edited("merged.xlsx", (xml) => xml.replace('r="C4"', 'r="XFD1048576"')),
      "spans 1048576 rows",
    ],
  ])("%s is refused", async (_, content, message) => {
    await expect(read("a.xlsx", content)).rejects.toThrow(message);
  });
});
