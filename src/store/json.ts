import { createScanner, type ParseError, printParseErrorCode, visit } from "jsonc-parser";
import * as z from "zod";
import { InputError } from "./errors";
import { readText } from "./files";

export class JsonSyntaxError extends Error {
  constructor(
    reason: string,
    /** Counted from 0. */
    readonly line: number,
  ) {
    super(`not valid JSON (${reason})`);
  }
}

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;
/** Spelt out, it lets V8 skip through a text at four times the pace. */
const SIXTEEN_DIGITS = new RegExp("\\d".repeat(16));

/**
 * Parses JSON as people and Python write it: with comments, trailing commas, `NaN` and `Infinity`, which become null.
 * An integer that is too long for a double, such as a 64-bit id, is kept as its digits.
 */
export function parseLooseJson(text: string): unknown {
  try {
    if (!SIXTEEN_DIGITS.test(text) || !LONG_INTEGER.test(text)) return JSON.parse(text);
  } catch {
    // The native parser is many times as fast, but strict.
  }
  const strict = strictSpelling(text);
  try {
    return JSON.parse(strict);
  } catch {
    const first = firstErrorIn(strict);
    const reason = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&") : "nested too deep";
    throw new JsonSyntaxError(reason.toLowerCase(), strict.slice(0, first?.offset).split("\n").length - 1);
  }
}

/**
 * It stops at the first, as a long text that only starts like JSON has millions. The parser calls itself for each
 * level, so a run of brackets ends it before it comes to their error.
 */
function firstErrorIn(text: string): ParseError | undefined {
  let first: ParseError | undefined;
  try {
    visit(text, {
      onError(error, offset, length) {
        first = { error, offset, length };
        throw new RangeError("Found.");
      },
    });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return first;
}

/** Undefined unless the text is strict JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Every line stays where it is. */
function strictSpelling(text: string): string {
  const scanner = createScanner(text);
  const edits: { start: number; end: number; spelling: string }[] = [];
  let last = { token: "", start: 0, end: 0 };
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const token = text.slice(start, end);
    if (/^(?:\s|\/[/*])/.test(token)) {
      // A line break inside a string has to stay an error, and not become a space in the text.
      if (/[^ \t\r\n]/.test(token)) edits.push({ start, end, spelling: token.replace(/[^\r\n]+/g, " ") });
      continue;
    }
    const isWord = token === "NaN" || token === "Infinity";
    if (isWord ? last.token === "-" : last.token === "," && "}]".includes(token)) edits.push({ ...last, spelling: "" });
    const isRounded = /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token));
    if (isWord || isRounded) edits.push({ start, end, spelling: isWord ? "null" : `"${token}"` });
    last = { token, start, end };
  }
  edits.sort((a, b) => a.start - b.start);
  const edited = edits.map(({ start, spelling }, at) => text.slice(at > 0 ? edits[at - 1].end : 0, start) + spelling);
  return edited.join("") + text.slice(edits.at(-1)?.end ?? 0);
}

export async function readJson<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
  read = readText,
): Promise<z.output<Schema>> {
  return checked(parseValue(await read(file), file), schema, file);
}

/** Configs write "no limit" as a huge integer, which has to stay a number. */
function parseValue(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    try {
      return parseLooseJson(text);
    } catch (error) {
      throw error instanceof JsonSyntaxError ? new InputError(`${file}:${error.line + 1}: ${error.message}.`) : error;
    }
  }
}

/** Parses a value, or says which of its keys are wrong. `source` is where the user finds the value. */
export function checked<Schema extends z.ZodType>(value: unknown, schema: Schema, source: string): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true, jitless: true });
  if (result.success) return result.data;
  throw new InputError(`${source}: ${result.error.issues.slice(0, 3).map(describeIssue).join("; ")}.`);
}

function describeIssue({ path, message, input }: z.core.$ZodIssue): string {
  if (path.length === 0) return message;
  const key = `"${path.join(".")}"`;
  if (input === undefined) return `${key} is missing`;
  return typeof input === "object" && input ? `${key}: ${message}` : `${key} is ${JSON.stringify(input)} (${message})`;
}

/** The `version` of a file that users keep. */
export const versionSchema = z.literal(1, "this release reads version 1; a later one needs a newer Trace Scope");
