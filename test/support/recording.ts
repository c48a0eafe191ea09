/** Holds a result to its recording in test/fixtures/recorded. With RECORD=1, one that differs is recorded again. */
import { existsSync } from "node:fs";
import { expect } from "vitest";
import { fixture, readJsonFile, writeFile } from "./files";

const NUMBER = /([-−]?\d+\.\d+(?:e[-+]?\d+)?)/;

/** CPUs differ in the last bits of a 32-bit sum, and a fit carries that further. Whole numbers are counts and ids. */
function isClose(actual, recorded, slack = 0) {
  if (slack === 0 && Number.isInteger(actual) && Number.isInteger(recorded)) return actual === recorded;
  return Math.abs(actual - recorded) <= slack + 1e-4 * (1 + Math.abs(recorded));
}

/** A figure in a sentence is rounded, so its last digit may tip over. */
function isSameText(actual, recorded) {
  const [mine, theirs] = [actual, recorded].map((text) => text.split(NUMBER));
  const parse = (figure) => Number(figure.replace("−", "-"));
  const lastDigit = (figure) => (figure.includes("e") ? 0 : 10 ** -figure.split(".")[1].length);
  return (
    mine.length === theirs.length &&
    theirs.every((part, at) => (at % 2 ? isClose(parse(mine[at]), parse(part), lastDigit(part)) : mine[at] === part))
  );
}

const typeName = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** A line for each recorded value that is gone or has changed. Keys that are not in the recording are free. */
export function listDifferences(actual, recorded, place = "") {
  const type = typeName(recorded);
  if (type === typeName(actual)) {
    if (type === "array" && actual.length !== recorded.length)
      return [`${place} had ${recorded.length} items, and has ${actual.length}`];
    if (type === "array" || type === "object")
      return Object.keys(recorded).flatMap((key) => listDifferences(actual[key], recorded[key], `${place}/${key}`));
    if (type === "number" ? isClose(actual, recorded) : type === "string" && isSameText(actual, recorded)) return [];
    if (actual === recorded) return [];
  }
  return [`${place} was ${JSON.stringify(recorded)}, and is ${JSON.stringify(actual) ?? "gone"}`];
}

const shorten = (_, value) =>
  typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;

export async function expectRecorded(name, actual) {
  const fileName = `${name.replaceAll(" ", "-")}.json`;
  const file = fixture("recorded", fileName);
  const differences = existsSync(file) ? listDifferences(actual, readJsonFile(file)) : [`${fileName} is missing`];
  if (differences.length > 0 && process.env.RECORD) {
    const { format } = await import("prettier");
    const text = await format(JSON.stringify(actual, shorten), { parser: "json", printWidth: 120 });
    writeFile(fileName, text, fixture("recorded"));
  } else expect(differences, "If this change is meant, run the test with RECORD=1 and read the diff").toEqual([]);
}
