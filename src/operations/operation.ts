/** What an operation is: one batch job that a user can ask for, declared once for every front end. */
import type * as z from "zod";
import type { SourceSet } from "../analysis/outputs";
import type { EditorOptions } from "../protocol/operations";
import type { ResultPage, Section } from "../protocol/sections";
import type { Session } from "../session/session";
import type { Task } from "../session/task";
import type { Output } from "../store/output";
import type { Provenance } from "../store/receipt";
import { notePrecision } from "./name-precision";

export interface Spec<Input extends z.ZodObject = z.ZodObject> {
  /** The library's function, and its name in the table of operations. */
  readonly name: string;
  /** The words after `tracescope`, such as `probe train`. */
  readonly command: string;
  /** A phrase that starts with a verb, in lower case. */
  readonly summary: string;
  /** A strict object of `field`s. With `pageInput` the result can be written as a page, and with `forceInput` it may replace files. */
  readonly input: Input;
  /** Its output is the rows that it emits, one JSON line each, and its result only serves the view. */
  readonly hasRows?: boolean;
  /** Gives the command `--csv`, which prints the view's table of this name. */
  readonly csvTable?: string;
  /** Without these, the editor has no command for it. */
  readonly editor?: EditorOptions;
}

export interface OperationTask<Result = never, Row = never> extends Task {
  /** Shows the result so far. */
  readonly partial: (result: Result) => void;
  /** Resolves once the front end can take the next row. @param draw Called only where the row is shown to a person. */
  readonly emit: (row: Row, draw: () => Section[] | Promise<Section[]>) => Promise<void>;
  /**
   * Checks that the `html` file may be written, so that a refusal comes before the long work.
   * @param more What the result is made from, beside the sets and the input's sources.
   */
  readonly claimPage: (sets: readonly SourceSet[], more?: Partial<Omit<Provenance, "command">>) => Promise<void>;
  /** Gives what the `html` file holds in place of the result's view, where that is too much to hand to a front end. With null, none is written. */
  readonly setPage: (page: ResultPage | null) => void;
  /** Like `claimPage`, for a file that the run writes itself, in a format with no room for a receipt. A shard gets its own. */
  readonly claimFile: (file: string, sets: readonly SourceSet[], inputs?: readonly string[]) => Promise<Output>;
  /** Runs another operation inside this one, with the same progress, consent and cancellation. */
  readonly run: <Input extends z.ZodObject, Inner>(
    operation: Operation<Input, Inner, never>,
    input: z.input<Input>,
  ) => Promise<Inner>;
}

export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown, Row = unknown> {
  readonly spec: Spec<Input>;
  run(session: Session, input: z.output<Input>, task: OperationTask<Result, Row>): Promise<Result>;
  view(result: Result): ResultPage;
}

/** A view's text holds no path of the machine, as a page may be sent to others. Its actions may. */
export function defineOperation<Input extends z.ZodObject, Result, Row = never>(
  spec: Spec<Input>,
  view: (result: Result) => ResultPage,
  run: (session: Session, input: z.output<Input>, task: OperationTask<NoInfer<Result>, Row>) => Promise<Result>,
): Operation<Input, Result, Row> {
  return { spec, view: (result) => notePrecision(view(result), result), run };
}
