/** JSON into a template's values and those into text again, as Python writes them, with every origin kept. */
import { type Node, parseTree } from "jsonc-parser";
import { type Origin, type Segment, Text } from "./text";
import { compare, Dict, isList, makeFloat, refuse, Scalar, unwrap, type Value } from "./values";

/**
 * Undefined unless it is JSON.
 * @param offset Where `json` starts in its source.
 */
export function parseJson(json: string, source: number, offset = 0): Value {
  try {
    JSON.parse(json);
  } catch {
    return undefined;
  }
  const locate = (start: number, length: number) => ({ source, start: offset + start, end: offset + start + length });
  const read = ({ type, value, children = [], offset: start, length }: Node): Value => {
    const [spelling, origin] = [json.slice(start, start + length), locate(start, length)];
    switch (type) {
      case "object":
        return new Dict(
          children.map(({ children: [key, item] = [] }) => [read(key), read(item)]),
          origin,
        );
      case "array":
        return Object.assign(children.map(read), { origin });
      case "string":
        return Text.of(spelling.slice(1, -1), locate(start + 1, length - 2)).respell(
          /(?:\\u[\da-f]{4}){1,2}|\\./gi,
          (escape) => JSON.parse(`"${escape}"`) as string,
        );
      default:
        return type === "number" && /[.e]/i.test(spelling)
          ? makeFloat(value as number, origin)
          : new Scalar(value as Scalar["value"], spelling, origin);
    }
  };
  const tree = parseTree(json);
  return tree && read(tree);
}

/** The options of Python's `json.dumps`. */
export interface JsonStyle {
  readonly indent?: string;
  readonly separators?: readonly string[];
  readonly ensureAscii?: boolean;
  readonly sortKeys?: boolean;
}

interface Notation extends JsonStyle {
  readonly writeString: (text: Text) => Text;
  readonly writeKey: (key: Value) => Value;
  readonly words: Readonly<Partial<Record<string, string>>>;
}

const PYTHON_WORDS = { true: "True", false: "False", null: "None" };
const PYTHON_ESCAPES: Partial<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function toJson(value: Value, style: JsonStyle = {}): Text {
  const escaped = style.ensureAscii ? /["\\]|[^ -~]/g : /["\\]|[^ -\uffff]/g;
  const escape = (unit: string) => (unit > "~" ? `\\u${toHex(unit, 4)}` : JSON.stringify(unit).slice(1, -1));
  return write(value, {
    ...style,
    writeString: (text) => quote(text.respell(escaped, escape), '"'),
    writeKey: toText,
    words: {},
  });
}

/** Python's `str`, which is how a template prints a value. */
export function toText(value: Value): Text {
  if (value instanceof Text) return value;
  if (value === undefined) return new Text([]);
  return write(value, { writeString: writeRepr, writeKey: (key) => key, words: PYTHON_WORDS });
}

function writeRepr(text: Text): Text {
  const mark = text.value.includes("'") && !text.value.includes('"') ? '"' : "'";
  const escape = (character: string) => {
    if (character === mark || character === "\\") return `\\${character}`;
    const [letter, digits] = character.length > 1 ? ["U", 8] : character > "\xff" ? ["u", 4] : ["x", 2];
    return PYTHON_ESCAPES[character] ?? `\\${letter}${toHex(character, digits)}`;
  };
  return quote(text.respell(new RegExp(`[\\\\${mark}]|(?! )[\\p{C}\\p{Z}]`, "gu"), escape), mark);
}

function toHex(character: string, digits: number): string {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");
}

/** The marks have no origin yet: they take one from the container that they are in. */
function quote(text: Text, mark: string): Text {
  return Text.join([mark, text, mark]);
}

function write(value: Value, notation: Notation, margin = "\n"): Text {
  if (value instanceof Text) return notation.writeString(value);
  if (!isList(value) && !(value instanceof Dict)) {
    const plain = unwrap(value);
    if (plain !== null && typeof plain !== "number" && typeof plain !== "boolean") refuse(value, "plain data");
    const { spelling, origin } = value instanceof Scalar ? value : new Scalar(plain, String(plain));
    return Text.of(notation.words[spelling] ?? spelling, origin);
  }
  const { indent, sortKeys, separators: [comma, colon] = [indent === undefined ? ", " : ",", ": "] } = notation;
  const [outer, inner] = indent === undefined ? ["", ""] : [margin, margin + indent];
  const items = isList(value)
    ? value.map((item) => write(item, notation, inner))
    : (sortKeys ? value.items.sort(([a], [b]) => compare(a, b)) : value.items).map(([key, item]) =>
        Text.join([write(notation.writeKey(key), notation), colon, write(item, notation, inner)]),
      );
  const [open, close] = isList(value) ? "[]" : "{}";
  const text = Text.join(
    items.length > 0 ? [open + inner, Text.join(items, comma + inner), outer + close] : [open, close],
  );
  return value.origin ? placePunctuation(text, value.origin) : text;
}

/** Gives each run of punctuation the range of its container that lies between the values around it. */
function placePunctuation({ segments }: Text, container: Origin): Text {
  const placed: Segment[] = [];
  let [punctuation, start] = ["", container.start];
  const flush = (end: number) => {
    if (punctuation) placed.push({ text: punctuation, origin: { ...container, start: Math.min(start, end - 1), end } });
    punctuation = "";
  };
  for (const segment of segments) {
    if (!segment.origin) punctuation += segment.text;
    else {
      flush(segment.origin.start);
      placed.push(segment);
      start = segment.origin.end;
    }
  }
  flush(container.end);
  return new Text(placed);
}
