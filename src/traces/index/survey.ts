import type { FieldSample } from "../../protocol/files";
import { InputError } from "../../store/errors";
import { normaliseLabel } from "../labels";
import { type Mapping, Unmapped } from "../mapping";
import { hasField, looksLikeTrace, getNamedFields } from "../shapes/row";
import type { Label, Trace } from "../trace";

/** How many of a file's first rows show what it holds. */
const ROWS_THAT_TELL = 1000;
const ROWS_SAMPLED = 50;
const MOST_NAMED = 40;
const NAMED_FIELDS = [
  "systemField",
  "contextFields",
  "promptField",
  "reasoningField",
  "contentField",
  "idField",
  "labelField",
  "groupField",
] as const;

/** Watches a file's rows go by, to tell whether they are traces at all, and whether the mapping fits them. */
export class Survey {
  private rows = 0;
  private alike = 0;
  private readonly samples = new Map<string, string>();
  private readonly labels = new Set<string>();
  private unseen: string[];
  private readonly seenPositives = new Set<string>();

  /** @param added The fields that each trace gets, whatever its row has. */
  constructor(
    private readonly mapping: Mapping,
    added: readonly string[] = [],
  ) {
    this.unseen = NAMED_FIELDS.flatMap((option) => mapping[option] ?? []).filter((name) => !added.includes(name));
  }

  seeRow(value: unknown): void {
    if (this.unseen.length > 0) this.unseen = this.unseen.filter((name) => !hasField(value, name));
    if (this.rows === ROWS_THAT_TELL) return;
    this.rows++;
    if (looksLikeTrace(value, this.mapping)) this.alike++;
    if (this.rows > ROWS_SAMPLED) return;
    for (const [name, field] of getNamedFields(value).slice(0, 10 * MOST_NAMED)) {
      if (this.samples.get(name) || (this.samples.size >= 10 * MOST_NAMED && !this.samples.has(name))) continue;
      this.samples.set(
        name,
        (typeof field === "string" ? field : field == null ? "" : JSON.stringify(field)).slice(0, 300),
      );
    }
  }

  seeTrace({ label, positive }: Trace): void {
    if (positive && label !== null) this.seenPositives.add(normaliseLabel(label));
    if (label !== null && this.labels.size < MOST_NAMED) this.labels.add(String(label).slice(0, 60));
  }

  get isDone(): boolean {
    return this.rows === ROWS_THAT_TELL;
  }

  get hasTraces(): boolean {
    return this.alike > 0;
  }

  get isMostlyTraces(): boolean {
    return this.alike > 0 && this.alike >= this.rows / 2;
  }

  get fields(): FieldSample[] {
    return [...this.samples].map(([name, value]) => ({ name, value }));
  }

  /** Undefined where no row has been seen that could be asked about. */
  unmapped(): InputError | undefined {
    if (this.rows === 0) return undefined;
    const { textField } = this.mapping;
    const wanted = textField === undefined ? "a text, messages, or a prompt with a completion" : `"${textField}"`;
    const advice =
      'Name the one with the text with --text-field, and any prompt with --prompt-field, or use "Choose the Fields" in the editor';
    return new Unmapped(
      `${this.isDone ? `none of its first ${ROWS_THAT_TELL} rows` : "no row"} has ${wanted}. ${this.listFields()}. ${advice}`,
      { fields: this.fields },
    );
  }

  /** Whether the mapping names a field that no row has. */
  lacksField(name: string): boolean {
    return this.unseen.includes(name);
  }

  hasPositive(label: Label): boolean {
    return this.seenPositives.has(normaliseLabel(label));
  }

  listLabels(): string {
    return `The labels are: ${[...this.labels].join(", ") || "none"}`;
  }

  listFields(): string {
    return `The fields are: ${[...this.samples.keys()].slice(0, MOST_NAMED).join(", ") || "none"}`;
  }
}

/**
 * What a mapping names and no row of any file has. It may be a typing slip, which would otherwise pass as a file without
 * labels, or make negatives of some positives.
 * @param labels Whether it takes all of the positive labels to be missing, or just any.
 */
export function firstMiss(surveys: readonly Survey[], mapping: Mapping, labels: "all" | "any"): string | undefined {
  const first = surveys.at(0);
  const field = NAMED_FIELDS.flatMap((option) => mapping[option] ?? []).find((name) =>
    surveys.every((survey) => survey.lacksField(name)),
  );
  if (first && field !== undefined) return `no row has the field "${field}". ${first.listFields()}`;
  const { positive = [] } = mapping;
  const missing = positive.filter((label) => !surveys.some((survey) => survey.hasPositive(label)));
  const isMiss = missing.length > 0 && (labels === "any" || missing.length === positive.length);
  return first && isMiss ? `no row has the label ${missing.join(" or ")}. ${first.listLabels()}` : undefined;
}
