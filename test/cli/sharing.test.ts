/** What leaves Trace Scope for other people and programs: pages, tables and test vectors. */
import { cpSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { listSections } from "../../src/protocol/sections";
import { runCli } from "../support/cli";
import { copyWith, scratchFolder, writeFile } from "../support/files";
import { HOSTILE_TRACES, MARKUP, WITH_EMOJI } from "../support/hostile-traces";
import { TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";

const CALIBRATION = {
  ...{ dataset: "chats", traces: 300, fpr: 0.01, rate: 0.01, interval: [0, 0.03] },
  quantiles: { shares: [0, 1], scores: [-50, 50] },
};

function project(probe = {}) {
  const folder = scratchFolder();
  const at = (name) => path.join(folder, name);
  cpSync(copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 2048 } }), at("m"), { recursive: true });
  const lens = [tinyProbe({ model: "m", ...probe }, folder), "--sae", TINY_SAE, "--device", "cpu"];
  const file = writeFile("traces.jsonl", HOSTILE_TRACES, folder);
  return {
    ...{ folder, at, lens },
    run: (command, ...options) => runCli([command, file, "--json", ...options, "--probe", ...lens], {}, folder),
    readParquet: async (name) => parquetReadObjects({ file: await asyncBufferFromFile(at(name)) }),
  };
}

test("score's CSV has the rows' numbers, and no text of a user's is a formula", async () => {
  const { run, at } = project({ calibration: CALIBRATION });
  const rows = (await run("score", "--out", "s.csv")).objects();
  expect(rows[0].fields).toEqual({ note: "@SUM(A1)", epoch: 1, "meta.cost": 2, "meta.ok": true, mixed: 7 });
  const table = parse<Record<string, string>>(readFileSync(at("s.csv")), { bom: true, columns: true });
  expect(table).toMatchObject([
    { id: "'=1+1", "fields.note": "'@SUM(A1)", "scores.tiny": `${rows[0].scores.tiny}`, tokens: `${rows[0].tokens}` },
    { "flagged.tiny": `${rows[1].scores.tiny > 0}`, "fields.note": "", "fields.meta.cost": "0.5" },
    { id: "007", "scores.tiny": "", "percentiles.tiny": "", notices: expect.stringContaining("empty") },
  ]);
  expect(Number(table[0]["percentiles.tiny"])).toBeCloseTo(rows[0].scores.tiny + 50);
});

test("a table replaces only itself, and a shard has its own", async () => {
  const { run, folder, readParquet } = project();
  const statusOf = async (...options) => (await run("score", "--out", "s.parquet", ...options)).status;
  expect([await statusOf(), await statusOf(), await statusOf("--limit", "1")]).toEqual([0, 0, 1]);
  expect(await readParquet("s.parquet")).toMatchObject([{ label: 1n, "fields.mixed": "7" }, { label: 0n }, {}]);
  await statusOf("--shard", "1/3");
  expect(await readParquet("s.1-of-3.parquet")).toMatchObject([{ id: "<b>markup</b>" }]);

  const input = writeFile("in.csv", "text\nRain.\n", folder);
  const { stderr } = await runCli(["score", input, "--out", input, "--force"]);
  expect(stderr).toContain("an input is never replaced");
});

test("the table of tokens counts code points, and has inspect's scores", async () => {
  const { run, readParquet } = project();
  const [first, second] = (await run("inspect", "--out", "t.parquet")).objects();
  const table = await readParquet("t.parquet");
  const tokens = [first, second].flatMap(({ text, tokens }) => tokens.map((token) => ({ ...token, whole: text })));
  const cut = ({ start, end }, at) => Array.from(tokens[at].whole).slice(Number(start), Number(end));
  expect(table.map((row, at) => cut(row, at).join(""))).toEqual(tokens.map(({ text }) => text));
  expect(table.flatMap(({ text }) => text ?? [])).toEqual([first.text, second.text]);
  expect(table.map((row) => row["scores.tiny"])).toEqual(tokens.map(({ scores }) => scores.tiny));
  const scores = first.tokens.flatMap(({ scores }) => scores.tiny ?? []);
  expect(scores.reduce((sum, score) => sum + score) / scores.length).toBeCloseTo(first.probes[0].score);
});

test("a page holds the traces as data, with their hovers and explanations, and no path or other field", async () => {
  const { run, at, folder } = project();
  expect(await run("inspect", "--html", "p.html")).toMatchObject({ status: 0 });
  const html = readFileSync(at("p.html"), "utf8");
  const [, data] = /<script type="application\/json"[^>]*>([^<]*)<\/script>/.exec(html) ?? [];
  const sections = listSections(JSON.parse(data).sections);
  const readings = sections.filter((section) => section.kind === "reading");
  const texts = readings.map(({ passages }) => passages.map(({ pieces }) => pieces.map(({ text }) => text).join("")));
  expect(texts.slice(0, 2)).toEqual([[WITH_EMOJI.replace("\r", "")], ["🙂?", MARKUP]]);
  expect(sections.filter((section) => "title" in section && section.title === "Sentences")).toHaveLength(2);

  const hovers = readings.map(({ hovers }) => gunzipSync(Buffer.from(hovers, "base64")).toString());
  expect(hovers[0]).toContain("Activation");
  for (const secret of [folder, TINY_SAE, "@SUM", "Re-score"]) expect(html + hovers.join()).not.toContain(secret);
});

test("no page is written where no trace is found", async () => {
  const { run, at } = project();
  expect(await run("inspect", "--html", "p.html", "--trace", "absent")).toMatchObject({ status: 1 });
  expect(existsSync(at("p.html"))).toBe(false);
});

test("test vectors never take the place of the model", async () => {
  const { lens, folder } = project();
  const result = await runCli(["probe", "vectors", ...lens, "--out", "m/model.safetensors", "--force"], {}, folder);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("an input is never replaced") });
});
