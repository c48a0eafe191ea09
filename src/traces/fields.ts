export type Fields = Readonly<Partial<Record<string, unknown>>>;

const DEEPEST_FIELD = 4;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function toList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

const spellings = new Map<string, string>();

/** One spelling for names that differ in letter case, padding, or a space or hyphen for an underscore. */
export function spellingOfName(name: string): string {
  let spelling = spellings.get(name);
  if (spelling !== undefined) return spelling;
  spelling = name
    .trim()
    .toLowerCase()
    .replace(/\s+|(?<=[a-z])-(?=[a-z])/g, "_");
  if (spellings.size < 1000) spellings.set(name, spelling);
  return spelling;
}

/** The keys of some objects, and which of them each name that was asked for leads to. */
interface Layout {
  readonly keys: readonly string[];
  readonly found: Map<string, string | null>;
  readonly present: WeakMap<readonly string[], readonly string[]>;
}

const MOST_LAYOUTS = 8;

/** An object is asked for dozens of names in a row, and a file has few layouts: its rows', and their messages'. */
const layouts: Layout[] = [];
let lastRow: Fields | undefined;
let lastLayout: Layout = { keys: [], found: new Map(), present: new WeakMap() };

function findLayout(row: Fields): Layout {
  if (row === lastRow) return lastLayout;
  const keys = Object.keys(row);
  let layout = layouts.find(
    (known) => known.keys.length === keys.length && known.keys.every((key, at) => key === keys[at]),
  );
  if (!layout && layouts.unshift((layout = { keys, found: new Map(), present: new WeakMap() })) > MOST_LAYOUTS)
    layouts.pop();
  lastRow = row;
  return (lastLayout = layout);
}

/** The key that a row uses for a field, however it spells it. */
export function findKey(row: Fields, name: string): string | undefined {
  if (row !== lastRow && Object.hasOwn(row, name)) return name;
  const { keys, found } = findLayout(row);
  let key = found.get(name);
  if (key === undefined) {
    const spelling = spellingOfName(name);
    key =
      [name, spelling].find((one) => keys.includes(one)) ??
      keys.find((one) => spellingOfName(one) === spelling) ??
      null;
    found.set(name, key);
  }
  return key ?? undefined;
}

/** Those of a lasting list of names that a row has, or for a name such as `a.b`, may have. */
export function listPresent(row: Fields, names: readonly string[]): readonly string[] {
  const { present } = findLayout(row);
  let own = present.get(names);
  if (!own)
    present.set(
      names,
      (own = names.filter((name) => (findKey(row, name) ?? findKey(row, name.split(".")[0])) !== undefined)),
    );
  return own;
}

/** Null where the field is there and empty, and undefined where it is not there. `a.b` is `b` inside `a`. */
export function lookUp(row: Fields, name: string): unknown {
  const key = findKey(row, name);
  if (key !== undefined) return row[key] ?? null;
  const dot = name.indexOf(".");
  const inner = dot > 0 ? lookUp(row, name.slice(0, dot)) : undefined;
  return typeof inner === "object" && inner ? lookUp(inner as Fields, name.slice(dot + 1)) : undefined;
}

/** The keys that lead to where {@link lookUp} finds a field, or would find it once it is set. */
export function findFieldPath(row: Fields, name: string): string[] {
  const key = findKey(row, name);
  const dot = name.indexOf(".");
  const outer = key === undefined && dot > 0 ? findKey(row, name.slice(0, dot)) : undefined;
  const inner = outer === undefined ? undefined : row[outer];
  return outer !== undefined && isFields(inner) ? [outer, ...findFieldPath(inner, name.slice(dot + 1))] : [key ?? name];
}

/** The first of these fields that holds something. Tables write a missing value as null, or as an empty text. */
export function getField(row: Fields, ...names: readonly string[]): unknown {
  for (const name of names) {
    const value = lookUp(row, name);
    if (value !== undefined && value !== null && value !== "") return value;
  }
  return undefined;
}

/** The same for a lasting list of names, of which a row has few. */
export function getListedField(row: Fields, names: readonly string[]): unknown {
  for (const name of listPresent(row, names)) {
    const value = getField(row, name);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** One spelling for a value, whatever the order of its keys, and with or without the nulls that Parquet pads it with. */
export function toCanonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isFields(part)
      ? Object.fromEntries(
          Object.entries(part)
            .filter(([, member]) => member !== null)
            .sort(([a], [b]) => (a < b ? -1 : 1)),
        )
      : part,
  );
}

/** Each value of a row that is no object, under its path. */
export function listLeaves(row: Fields): [string, unknown][] {
  const leaves: [string, unknown][] = [];
  const walk = (fields: Fields, prefix: string, depth: number) => {
    for (const [key, value] of Object.entries(fields)) {
      if (isFields(value) && depth < DEEPEST_FIELD) walk(value, `${prefix}${key}.`, depth + 1);
      else leaves.push([prefix + key, value]);
    }
  };
  walk(row, "", 1);
  return leaves;
}
