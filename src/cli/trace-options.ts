import { type Command, InvalidArgumentError } from "commander";
import { resolveTraceSource, TraceFile } from "../analysis/trace-file";
import type { ArgumentOptions } from "../lenses/user-files";
import type { Problem } from "../traces/index/batch";
import type { TraceIndex } from "../traces/index/trace-index";
import { type Mapping, mappingSchema } from "../traces/mapping";
import type { TraceSource } from "../traces/members";
import { type Label, lazyTraces, type Traces } from "../traces/trace";
import { encodingOption } from "./encoding-option";
import { note, problem, showProgress } from "./terminal";

export interface TraceOptions extends Omit<Mapping, "encoding">, ArgumentOptions {
  readonly contextField?: string[];
  readonly ignoreField?: string[];
  readonly trace?: string[];
  readonly limit?: number;
  readonly json?: boolean;
}

/** Each trace's id and label are known without reading it. */
export interface ChosenTraces extends Traces {
  readonly source: TraceSource;
  /** Of the whole file, but that a limit may end it early. */
  readonly index: TraceIndex;
  readonly headings: () => Iterable<{ readonly id: string; readonly label: Label | null }>;
}

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

const splitLabels = (labels: string) => labels.split(",");

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function withTraceOptions(command: Command): Command {
  return withFileOptions(command)
    .option("--trace <id>", "only this trace (repeatable)", collect)
    .option("--limit <n>", "only the first n traces", wholeNumber);
}

/** For a command that takes a file whole. */
export function withFileOptions(command: Command): Command {
  command
    .argument("<file>", "JSON, JSON Lines, CSV, TSV, Excel, Parquet, Arrow, an agent log, text, or a folder of these")
    .option("--json", "print JSON, one object a line")
    .optionsGroup("Trace options:")
    .option("--text-field <name>", "the field with the text, the messages or the reply; a.b is b inside a")
    .option("--prompt-field <name>", "the field with the prompt")
    .option("--reasoning-field <name>", "the field with the reasoning")
    .option("--system-field <name>", "the field with the system prompt")
    .option("--context-field <name>", "a field that goes before the prompt (repeatable)", collect)
    .option("--content-field <key>", "in a message, another key that holds its words")
    .option("--ignore-field <name>", "a field that is no part of the conversation (repeatable)", collect)
    .option("--keep-echo", "where replies start with their prompts, the model wrote that itself")
    .option("--id-field <name>", "the field with the id")
    .option("--label-field <name>", "the field with the label")
    .option("--group-field <name>", "the field that related traces share")
    .option("--rows-key <key>", "the key in a JSON object, or the sheet in a workbook, that holds the rows")
    .option("--positive <labels>", "the positive labels, separated by commas", splitLabels)
    .option(
      "--negative <labels>",
      "labels that are negative though they read as no answer, such as error",
      splitLabels,
    );
  return command.addOption(encodingOption());
}

/** The traces that the options ask for. Rows that cannot be read are named, and set the exit status. */
export async function chosenTraces(path: string, options: TraceOptions): Promise<ChosenTraces> {
  const { trace: ids, limit } = options;
  const said: Mapping = {
    ...options,
    encoding: options.textEncoding,
    contextFields: options.contextField ?? options.contextFields,
    ignoredFields: options.ignoreField ?? options.ignoredFields,
  };
  const given = Object.fromEntries(mappingSchema.keyof().options.map((option) => [option, said[option]]));
  const file = new TraceFile(await resolveTraceSource(path, process.cwd(), given));
  await file.scan({ onProgress: showProgress }, { limit: ids ? undefined : limit, required: given });
  const { index } = file;
  // Where no row at all could be read, the first few say why.
  const named = index.length > 0 ? index.problems : index.problems.slice(0, 3);
  named.forEach(tellProblem);
  if (named.length < index.problems.length) problem(`${path}: none of its rows could be read.`);
  else if (index.unlistedErrors > 0) problem(`${path}: ${index.unlistedErrors} more rows could not be read.`);

  const wanted =
    ids &&
    [...new Set(ids)]
      .flatMap((id) => {
        const number = index.getNumber(id);
        if (number === undefined) problem(`${path}: no trace has the id "${id}". "tracescope traces" lists them.`);
        return number ?? [];
      })
      .sort((a, b) => a - b);
  const length = Math.min(wanted?.length ?? index.length, limit ?? Infinity);
  const numberAt = (place: number) => wanted?.[place] ?? place;
  return Object.assign(
    lazyTraces(length, (place) => index.trace(numberAt(place))),
    {
      source: file.source,
      index,
      *headings() {
        for (let place = 0; place < length; place++)
          yield { id: index.ids[numberAt(place)], label: index.getLabel(numberAt(place)) };
      },
    },
  );
}

function tellProblem({ file, line, severity, message }: Problem): void {
  (severity === "error" ? problem : note)(`${file}: ${line === undefined ? "" : `line ${line + 1}: `}${message}`);
}
