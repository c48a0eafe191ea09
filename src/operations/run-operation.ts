/** The one way in which an operation is run, whoever asks for it. */
import * as z from "zod";
import { ruleForSets } from "../analysis/outputs";
import type { Field, Values } from "../protocol/fields";
import type { ResultPage } from "../protocol/sections";
import { describeFields } from "../session/field";
import { pageInput, shardInput } from "../session/inputs";
import type { Session } from "../session/session";
import { nameShardFile } from "../session/shard";
import type { Task, TaskOptions } from "../session/task";
import { getErrorMessage, UsageError } from "../store/errors";
import { locateLedger, Output, type OutputRule } from "../store/output";
import { notePrecision, stampFast } from "./name-precision";
import type { Operation, OperationTask, Spec } from "./operation";
import { writePage } from "./write-page";

export interface RunOptions<Result, Row> extends Omit<TaskOptions, "force"> {
  readonly onPartial?: (result: Result) => void;
  readonly onRow?: (...row: Parameters<OperationTask<Result, Row>["emit"]>) => void | Promise<void>;
  /** What the user knows a field by, for a message. By default, its key. */
  readonly nameField?: (field: Field) => string;
}

/** The fields that mean the same in every operation that has them. */
const commonInput = z.object({ ...pageInput, ...shardInput });

export async function runOperation<Input extends z.ZodObject, Result, Row>(
  session: Session,
  operation: Operation<Input, Result, Row>,
  given: unknown,
  { onPartial, onRow, nameField, ...options }: RunOptions<Result, Row> = {},
): Promise<Result> {
  const input = parseInput(operation.spec, given, nameField);
  const { html, force, shard } = commonInput.parse(input);
  const pageFile = html && nameShardFile(html, shard);

  return session.runTask({ ...options, force }, async (task) => {
    let page: Output | undefined;
    let content: ResultPage | null | undefined;
    const claimPage: OperationTask["claimPage"] = async (...sources) => {
      if (pageFile) page = await Output.claim(pageFile, buildRule(operation.spec, input, task, ...sources));
    };
    // An operation that opens a lens and no traces, such as a search of descriptions, has read nothing.
    const stamp = <Value>(value: Value) =>
      task.precisions.has("fast") && task.firstTraces.length > 0 ? stampFast(value) : value;
    const returned = await operation.run(session, input, {
      ...task,
      claimPage,
      setPage: (whole) => (content = whole),
      claimFile(name, sets, inputs = []) {
        const file = nameShardFile(name, shard);
        const rule = buildRule(operation.spec, input, task, sets);
        return Output.claim(file, { ...rule, inputs: [...(rule.inputs ?? []), ...inputs], ledger: locateLedger(file) });
      },
      run: (inner, innerInput) =>
        runOperation(session, inner, innerInput, {
          ...options,
          nameField,
          precisions: task.precisions,
          approveReplacement: task.approveReplacement,
        }),
      partial(soFar) {
        session.blindGuard.check();
        onPartial?.(stamp(soFar));
      },
      async emit(row, draw) {
        task.signal?.throwIfAborted();
        session.blindGuard.check();
        await onRow?.(stamp(row), draw);
      },
    });
    const result = stamp(returned);
    if (content === null) return result;
    try {
      if (!page) await claimPage([]);
      if (page) await writePage(page, content ? notePrecision(content, result) : operation.view(result));
      if (page) task.onInfo(`Wrote the page to ${page.file}.`);
    } catch (error) {
      // The result took long to get, and is still worth having.
      task.onProblem(getErrorMessage(error));
    }
    return result;
  });
}

export function parseInput<Input extends z.ZodObject>(
  { input }: Pick<Spec<Input>, "input">,
  given: unknown,
  nameField = ({ key }: Field) => key,
): z.output<Input> {
  const parsed = input.safeParse(given);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const field = describeFields(input).find(({ key }) => key === path[0]);
  throw new UsageError(field ? `${nameField(field)}: ${message}` : message);
}

function buildRule(
  spec: Spec,
  input: Values,
  task: Task,
  ...[sets, more = {}]: Parameters<OperationTask["claimPage"]>
): OutputRule {
  const named = describeFields(spec.input)
    .flatMap(({ key, isSource }) => (isSource ? input[key] : []))
    .filter((value) => typeof value === "string");
  const rule = ruleForSets(spec.command, sets, [...named, ...(more.sources ?? [])], {
    approve: task.approveReplacement,
  });
  return { ...rule, provenance: { ...rule.provenance, rows: more.rows ?? rule.provenance.rows } };
}
