/** From an indexed file to the traces that an input asks for. */
import { setImmediate } from "node:timers/promises";
import type { TraceFile } from "../analysis/trace-file";
import type { Problem } from "../traces/index/batch";
import type { TraceIndex } from "../traces/index/trace-index";
import type { TraceSource } from "../traces/members";
import { type Label, lazyTraces, type Trace, type Traces } from "../traces/trace";
import type { TraceInput } from "./inputs";
import { selectShard } from "./shard";
import type { Task } from "./task";

export interface SelectedTraces extends Traces {
  readonly source: TraceSource;
  /** Of the whole file, but that a limit may end it early. */
  readonly index: TraceIndex;
  /** Each trace's id and label, which are known without reading it. */
  readonly headings: () => Iterable<{ readonly id: string; readonly label: Label | null }>;
}

/** Where no row at all could be read, so many say why. */
const PROBLEMS_OF_AN_EMPTY_FILE = 3;

export function selectTraces(
  { index, source }: TraceFile,
  { ids, limit, shard }: TraceInput,
  task: Task,
): SelectedTraces {
  const wanted =
    ids &&
    [...new Set(ids)]
      .flatMap((id) => {
        const number = index.getNumber(id);
        if (number === undefined)
          task.onProblem(`${source.path}: no trace has the id "${id}". "tracescope traces" lists them.`);
        return number ?? [];
      })
      .sort((a, b) => a - b);
  const places = Math.min(wanted?.length ?? index.length, limit ?? Infinity);
  const own = new Uint32Array(places).map((_, place) => place).filter(selectShard(shard));
  const numberAt = (place: number) => wanted?.[own[place]] ?? own[place];
  return Object.assign(
    lazyTraces(own.length, (place) => index.trace(numberAt(place))),
    {
      source,
      index,
      *headings() {
        for (let place = 0; place < own.length; place++)
          yield { id: index.ids[numberAt(place)], label: index.getLabel(numberAt(place)) };
      },
    },
  );
}

export function reportUnreadRows({ index, source: { path } }: TraceFile, task: Task): void {
  const named = index.length > 0 ? index.problems : index.problems.slice(0, PROBLEMS_OF_AN_EMPTY_FILE);
  for (const problem of named) reportProblem(problem, task);
  if (named.length < index.problems.length) task.onProblem(`${path}: none of its rows could be read.`);
  else if (index.unlistedErrors > 0) task.onProblem(`${path}: ${index.unlistedErrors} more rows could not be read.`);
}

export function reportProblem({ file, line, severity, message }: Problem, task: Task): void {
  (severity === "error" ? task.onProblem : task.onInfo)(
    `${file}: ${line === undefined ? "" : `line ${line + 1}: `}${message}`,
  );
}

/** This many traces are read before whatever else waits, such as a hover, has its turn. */
const TRACES_AT_A_TIME = 200;

export async function loadTraces(traces: Traces): Promise<Trace[]> {
  const loaded: Trace[] = [];
  for (const trace of traces) if (loaded.push(trace) % TRACES_AT_A_TIME === 0) await setImmediate();
  return loaded;
}
