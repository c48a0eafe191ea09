import type * as z from "zod";
import * as OPERATIONS from "../operations";
import type { WithPrecision } from "../operations/name-precision";
import type { Operation } from "../operations/operation";
import { parseInput, runOperation } from "../operations/run-operation";
import type { Host } from "../session/host";
import { type LensInput, lensSchema } from "../session/inputs";
import { Session } from "../session/session";

/** The lens options are the defaults for every call that names no lens. */
export interface SessionOptions extends LensInput, Host {
  /** Where the search for `tracescope.json` starts. By default, the working directory. */
  readonly workspaceFolder?: string;
}

export interface CallOptions<Result = unknown, Row = unknown> extends Pick<Host, "onProgress" | "onMessage"> {
  readonly signal?: AbortSignal;
  readonly onPartial?: (result: Result) => void;
  /** Receives each row as it is produced. The call then keeps no rows, and returns an empty list. */
  readonly onRow?: (row: Row) => void | Promise<void>;
}

/** What the command prints with `--json`: the rows where the operation has them, and else its result. */
type Output<Result, Row> = [Row] extends [never] ? WithPrecision<Result> : WithPrecision<Row>[];

type Call<Given> =
  Given extends Operation<infer Input, infer Result, infer Row>
    ? (input: z.input<Input>, options?: CallOptions<Result, Row>) => Promise<Output<Result, Row>>
    : never;

type Calls = { readonly [Name in keyof typeof OPERATIONS]: Call<(typeof OPERATIONS)[Name]> };

/** A function for each operation. They share the open models and files until `close`. */
export interface TraceScope extends Calls {
  /** Runs an operation that is not built in: a study, or one of your own. */
  run<Input extends z.ZodObject, Result, Row>(
    operation: Operation<Input, Result, Row>,
    input: z.input<Input>,
    options?: CallOptions<Result, Row>,
  ): Promise<Output<Result, Row>>;
  close(): void;
}

export function openSession({ workspaceFolder = process.cwd(), ...options }: SessionOptions = {}): TraceScope {
  const { approveDownload, approveReplacement, provideToken, onMessage, onProgress, onEngineState, ...lens } = options;
  const session = new Session(
    { approveDownload, approveReplacement, provideToken, onMessage, onProgress, onEngineState },
    { ...parseInput({ input: lensSchema }, lens), workspaceFolder },
  );

  async function run(operation: Operation, input: unknown, { onRow, ...call }: CallOptions = {}): Promise<unknown> {
    const rows: unknown[] = [];
    const result = await runOperation(session, operation, input, {
      ...call,
      onRow: (row) => (onRow ? onRow(row) : void rows.push(row)),
    });
    return operation.spec.hasRows ? rows : result;
  }

  const calls = Object.entries<Operation>(OPERATIONS).map(([name, operation]) => [
    name,
    run.bind(undefined, operation),
  ]);
  return { ...Object.fromEntries(calls), run, close: () => session.close() } as TraceScope;
}
