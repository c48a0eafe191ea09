/** Each is a fault that damage has brought to light, in its smallest form. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { readParts } from "../../src/probes/import/parts";
import { readJson } from "../../src/store/json";
import { TensorIndex } from "../../src/store/tensors/tensor-index";
import { fixture, jsonLines, writeFile } from "../support/files";
import { read } from "../support/traces";

const getBytes = (name) => readFileSync(fixture(name), "latin1");
const write = (name, text) => writeFile(name, Buffer.from(text, "latin1"));
const spliced = (text, at, removed, added = "") => text.slice(0, at) + added + text.slice(at + removed);
const flipped = (text, at) => spliced(text, at, 1, String.fromCharCode(text.charCodeAt(at) ^ 1));

async function readAllTensors(name, text) {
  const index = await TensorIndex.open("it", [write(name, text)]);
  return index.names.map((tensor) => index.read(tensor));
}

function safetensors(header, dataBytes) {
  const [length, json] = [Buffer.alloc(8), JSON.stringify(header)];
  length.writeUInt32LE(json.length);
  return length.toString("latin1") + json + "\0".repeat(dataBytes);
}

const pair = (changes) => ({ dtype: "F32", shape: [2], data_offsets: [0, 8], ...changes });

test.each([
  ["a byte too many", safetensors({ a: pair() }, 9), "longer than its header says"],
  ["a byte too few", safetensors({ a: pair() }, 7), "cut short"],
  ["a type that does not fill its place", safetensors({ a: pair({ dtype: "F16" }) }, 8), "malformed"],
  ["two tensors in one place", safetensors({ a: pair(), b: pair() }, 8), "malformed"],
  ["a type that every object has", safetensors({ a: pair({ dtype: "constructor" }) }, 8), "not supported"],
])("safetensors with %s is refused", async (_, text, message) => {
  await expect(readAllTensors("a.safetensors", text)).rejects.toThrow(message);
});

test.each([
  ["imports/arrays.npz", (text) => text.indexOf("\n") + 3],
  ["imports/matrix.pt", (text) => text.indexOf("data/0") + 150],
])("one changed bit among the values of %s is found by its checksum", async (name, placeIn) => {
  const text = getBytes(name);
  await expect(readAllTensors(name, flipped(text, placeIn(text)))).rejects.toThrow("in it is damaged");
});

test.each([
  ["ends inside its length", (text) => text.slice(0, 7), "cut short"],
  ["has a header of the wrong length", (text) => spliced(text, 8, 1, "\x72"), "header cannot be read"],
  ["has lost its order", (text) => text.replace("fortran_order", "fortran_ordex"), "header cannot be read"],
])("an array that %s is refused", async (_, change, message) => {
  await expect(readAllTensors("a.npy", change(getBytes("imports/weights.npy")))).rejects.toThrow(message);
});

test("a pickle whose list holds itself 3,000 times is walked once", async () => {
  const pickle = `\x80\x02]q\x00(${"h\x00".repeat(3000)}K\x07e.`;
  expect([...(await readParts(write("a.pkl", pickle))).keys()]).toEqual(["3000"]);
});

test("a run of brackets in a JSON file is an error of that file", async () => {
  await expect(readJson(write("a.json", "[".repeat(50_000)), z.unknown())).rejects.toThrow("a.json:1: not valid JSON");
});

test("a comment that is never closed costs its own line, and not the rest of the file", async () => {
  const { traces, problems } = await read("a.jsonl", jsonLines({ text: "a" }, '/*{"text": "b"}', { text: "c" }));
  expect([traces.map(({ id }) => id), problems]).toEqual([["0", "2"], [expect.stringMatching(/^2: /)]]);
});

test("Parquet that has lost some bytes is refused before they are decoded", async () => {
  const text = spliced(getBytes("traces/pandas-snappy.parquet"), 273, 24);
  await expect(read("a.parquet", Buffer.from(text, "latin1"))).rejects.toThrow("cannot be read as Parquet");
});

test("a Parquet page whose header has lost a length is refused, where the library would never end", async () => {
  const text = spliced(getBytes("traces/pandas-zstd.parquet"), 59, 1, "\xad");
  await expect(read("a.parquet", Buffer.from(text, "latin1"))).rejects.toThrow('the column "id" is damaged');
});

test("a carriage return inside a string is an error of its row, and not a space in its text", async () => {
  const { traces, problems } = await read("a.json", '[\n  {"text": "a"},\n  {"text": "b\rc"}\n]');
  expect([traces.length, problems]).toEqual([1, [expect.stringContaining("Row 1 was not read")]]);
});

test("a zip whose directory lies past its end is refused in those words", async () => {
  const text = getBytes("imports/matrix.pt");
  const directoryOffset = text.lastIndexOf("PK\x06\x06") + 48;
  await expect(readAllTensors("a.pt", spliced(text, directoryOffset + 7, 1, "F"))).rejects.toThrow("points outside");
  const locatorOffset = text.lastIndexOf("PK\x06\x07") + 8;
  await expect(readAllTensors("a.pt", spliced(text, locatorOffset + 7, 1, "F"))).rejects.toThrow("points outside");
});

test("an inherited key does not make two objects the columns of a table", async () => {
  await expect(read("a.json", { history: { toString: 1 }, info: { done: true } })).rejects.toThrow("no row has a text");
});
