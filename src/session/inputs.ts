/** The groups of fields that many operations take. A spec spreads them into its input. */
import * as z from "zod";
import { DEVICE_CHOICES, PRECISIONS } from "../engine/devices";
import { ENDPOINT_DEFAULTS, KEY_VARIABLE, VLLM_KEY_VARIABLE } from "../protocol/endpoint";
import type { FieldOptions } from "../protocol/fields";
import { mappingSchema } from "../traces/mapping";
import { ROLES, type Trace } from "../traces/trace";
import { field } from "./field";

export type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

const name = z.string().min(1).optional();
const names = z.array(z.string().min(1)).optional();
const count = z.int().min(1).optional();

const FORMATS = "JSON, JSON Lines, CSV, TSV, Excel, Parquet, Arrow, an agent log, text, or a folder of these";

export const fileInput = {
  file: field(z.string().min(1), FORMATS, { usage: "<file>", title: "Trace file", control: "trace files" }),
};

export const filesInput = {
  files: field(z.array(z.string().min(1)).min(1, "Choose at least one trace file."), FORMATS, {
    usage: "<files...>",
    title: "Trace files",
    control: "trace files",
  }),
};

export const backgroundInput = {
  background: field(
    z.array(z.string().min(1)).optional(),
    "ordinary traces, as further negatives; they need no labels",
    {
      usage: "--background <file>",
      title: "Background",
      control: "trace files",
      isRepeated: true,
      isSource: true,
    },
  ),
};

const TRACE_GROUP = "Trace options:";
const { shape } = mappingSchema;
const mapped = <Schema extends z.ZodType>(schema: Schema, usage: string, options: FieldOptions = {}) =>
  field(schema, undefined, { usage, group: TRACE_GROUP, ...options });

/** How a file's rows become traces. What is left out comes from `tracescope.json`, or from the usual names. */
export const mappingInput = {
  textField: mapped(shape.textField, "--text-field <name>"),
  promptField: mapped(shape.promptField, "--prompt-field <name>"),
  reasoningField: mapped(shape.reasoningField, "--reasoning-field <name>"),
  systemField: mapped(shape.systemField, "--system-field <name>"),
  contextFields: mapped(shape.contextFields, "--context-field <name>", { isRepeated: true }),
  contentField: mapped(shape.contentField, "--content-field <key>"),
  ignoredFields: mapped(shape.ignoredFields, "--ignore-field <name>", { isRepeated: true }),
  keepEcho: mapped(shape.keepEcho, "--keep-echo"),
  idField: mapped(shape.idField, "--id-field <name>"),
  labelField: mapped(shape.labelField, "--label-field <name>"),
  groupField: mapped(shape.groupField, "--group-field <name>"),
  rowsKey: mapped(shape.rowsKey, "--rows-key <key>"),
  positive: mapped(shape.positive, "--positive <labels>"),
  negative: mapped(shape.negative, "--negative <labels>"),
  encoding: mapped(shape.encoding, "--encoding <name>"),
  labelTable: mapped(shape.labelTable, "--labels <file>", { isSource: true }),
};

/** For an operation with folds, whose form shows the field that keeps traces together. */
export const groupInput = {
  groupField: mapped(shape.groupField, "--group-field <name>", {
    title: "Keep in one fold",
    control: "trace field",
    blank: "the same prompt, and near-duplicates",
  }),
};

export const selectionInput = {
  ids: field(names, "only the trace with this id", { usage: "--trace <id>", isRepeated: true, group: TRACE_GROUP }),
  limit: field(z.int().min(0).optional(), "only the first n traces", { group: TRACE_GROUP }),
};

export const traceInput = { ...mappingInput, ...selectionInput };

const turnSchema = z.object({ role: z.enum(ROLES), text: z.string() });
const isTrace = (value: unknown) => z.object({ id: z.string(), turns: z.array(turnSchema) }).safeParse(value).success;

/** For a trace that no file holds, such as a selection or a continuation in the editor. */
export const givenTraceInput = {
  trace: field(z.custom<Trace>(isTrace).optional(), "one trace given directly, in place of those in the file", {
    usage: false,
  }),
};

/** For an operation that reads each trace by itself, so that several machines can share the work. */
export const shardInput = {
  shard: field(name, "only every nth row, from the ith; in a Slurm job array, the task's own", {
    usage: "--shard <i/n>",
    group: TRACE_GROUP,
  }),
};

export type TraceInput = Input<typeof traceInput & typeof shardInput>;

export const LENS_GROUP = "Lens options (by default, the bundled lens and its probes):";
const lensPart = (usage: string, isRepeated = false) => ({ usage, isRepeated, group: LENS_GROUP, isSource: true });

/** What is left out comes from the session's own lens, then from the probes, and else is the bundled lens. */
export const lensInput = {
  probes: field(names, "a probe's file, or a bundled probe's name", lensPart("--probe <file|name>", true)),
  lens: field(name, 'a preset, or a lens from tracescope.json: see "tracescope lenses"', lensPart("--lens <name>")),
  model: field(name, "a Hugging Face checkpoint", lensPart("--model <id|folder>")),
  adapters: field(names, "a PEFT LoRA adapter; several apply in order", lensPart("--adapter <id|folder>", true)),
  sae: field(name, 'an SAE: owner/repo/path, a folder, a file, or "bundled"', lensPart("--sae <id|path>")),
  hook: field(name, "where the model is read, such as blocks.15.hook_resid_post; for a dump, each of its hooks", {
    isJoined: true,
    usage: "--hook <name>",
    group: LENS_GROUP,
  }),
  device: field(z.enum(DEVICE_CHOICES).optional(), "where the model runs", { blank: "auto", group: LENS_GROUP }),
  precision: field(
    z.enum(PRECISIONS).optional(),
    "fast multiplies matrices in 8 bits on the CPU and 16 on a GPU; activations stay within a few percent",
    {
      blank: "exact",
      group: LENS_GROUP,
    },
  ),
  vllm: field(
    name,
    `a vLLM server that runs the model, such as http://localhost:8000/v1; its key is read from ${VLLM_KEY_VARIABLE}`,
    lensPart("--vllm <url>"),
  ),
  vllmKey: field(name, "its key", { usage: false }),
};

export const lensSchema = z.strictObject(lensInput);

export type LensInput = Input<typeof lensInput>;

/** The lens of an input, to hand on to another operation. */
export function pickLens(input: LensInput): LensInput {
  return z.object(lensInput).parse(input);
}

/** More lenses of the same base model, to compare with the first. */
export const versusInput = {
  versusAdapter: field(names, "also use the lens with this adapter added", {
    usage: "--versus-adapter <id|folder>",
    isRepeated: true,
    isSource: true,
  }),
  versusLens: field(names, "also use this lens of the same base model", {
    usage: "--versus-lens <name>",
    isRepeated: true,
    isSource: true,
    title: "Other lenses",
    control: "lens",
  }),
};

export type VersusInput = Input<typeof versusInput>;

const endpointPart = (usage: string, blank?: string | number) => ({
  usage,
  blank: blank?.toString(),
  group: `Endpoint options (its key, if it needs one, is read from ${KEY_VARIABLE}):`,
});
const { concurrency, timeoutSeconds, answerTokens } = ENDPOINT_DEFAULTS;

export const endpointInput = {
  endpoint: field(
    name,
    "an OpenAI-compatible server, such as http://localhost:8080/v1",
    endpointPart("--endpoint <url>"),
  ),
  endpointModel: field(name, "its model", {
    ...endpointPart("--endpoint-model <name>", "the only one that it serves"),
    isSource: true,
  }),
  endpointKey: field(name, "its key", { usage: false }),
  concurrency: field(count, "concurrent requests", endpointPart("--concurrency <n>", concurrency)),
  timeout: field(count, "for each request", endpointPart("--timeout <seconds>", timeoutSeconds)),
  answerTokens: field(
    count,
    "the most tokens that it may generate before its answer",
    endpointPart("--answer-tokens <n>", answerTokens),
  ),
};

export type EndpointInput = Input<typeof endpointInput>;

/** A file of rows that are not traces, such as questions. */
export const rowsInput = {
  file: field(z.string().min(1), "rows, in any format that traces come in", { usage: "<file>" }),
  encoding: mappingInput.encoding,
};

/** The trace file that a run of questions writes. */
export const runOutputInput = {
  out: field(name, "the .jsonl file to write. Run again, it resumes", {
    usage: "--out <file>",
    title: "Save as",
    control: "output",
    extension: "jsonl",
    blank: "a file named after the run",
  }),
  outFolder: field(name, "where a file that is named after the run goes; by default the working directory", {
    usage: false,
  }),
};

export const forceInput = {
  force: field(z.boolean().optional(), "replace an output file that exists, unless it is an input"),
};

/** No trace file ends in .html, which keeps a slip from overwriting one. */
export const pageInput = {
  html: field(
    z.string().endsWith(".html", "Its name has to end in .html.").optional(),
    "also write the result as one page",
    {
      usage: "--html <file>",
    },
  ),
  ...forceInput,
};
