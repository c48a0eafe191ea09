/** The one pass over a file, or a folder of them, that finds its traces. */
import path from "node:path";
import type { FieldSample, Question } from "../../protocol/files";
import { InputError, getErrorMessage, TraceError } from "../../store/errors";
import { readFailure } from "../../store/files";
import type { TaskContext } from "../../store/progress";
import { ScratchWriter } from "../../store/scratch-file";
import { isDecodingFault } from "../../store/text";
import { isColumnar, readContainerRows } from "../containers";
import { openLabelTable } from "../dumps/label-table";
import { isFields } from "../fields";
import { LIMITS } from "../limits";
import { type Mapping, NAME_THE_ENCODING, Undecodable, Unmapped } from "../mapping";
import type { Member } from "../members";
import { withoutPadding } from "../padding";
import { UnclearField } from "../shapes/unclear-field";
import { type Batch, BatchWriter } from "./batch";
import { tracesOfMember } from "./entries";
import { firstMiss, Survey } from "./survey";
import { readTraceRows, type TraceRow } from "./trace-rows";

/** Where a scan of JSON Lines can go on, once more have been appended. What follows it may have been half written. */
export interface Checkpoint {
  readonly offset: number;
  readonly line: number;
  readonly position: number;
}

export interface ScanInput {
  readonly path: string;
  readonly members: readonly Member[];
  /** A file that is open, for what cannot be read again from where it lies. */
  readonly scratch: number;
  /** The part of the mapping that some row has to match, as it was typed for this scan. */
  readonly required?: Mapping;
  readonly from?: Checkpoint;
  /** How many traces are enough. */
  readonly limit?: number;
}

export interface ScanPart extends Batch {
  /** False where the file may hold something else that happens to have a `text` field. */
  readonly isPlainlyTraces: boolean;
}

export type ScanResult =
  { readonly checkpoint?: Checkpoint } | { readonly message: string; readonly question: Question };

/** A file whose first so many rows are all broken is something else. */
const MOST_BROKEN_AT_START = 1000;

export async function scanTraces(
  input: ScanInput,
  task: TaskContext,
  emit: (part: ScanPart) => void,
): Promise<ScanResult> {
  try {
    return { checkpoint: await new Scan(input, task, emit).run() };
  } catch (error) {
    const message = `${input.path}: ${getErrorMessage(error).replace(/\.$/, "")}.`;
    if (error instanceof Unmapped) return { message, question: error.question };
    throw error instanceof InputError ? new InputError(message) : readFailure(input.path, error);
  }
}

/** The fields of a file's first rows, with a value of each. */
export async function sampleFields(member: Member): Promise<FieldSample[]> {
  const [{ file, name, mapping }, table] = [member, openLabelTable(member)];
  const survey = new Survey(mapping);
  for await (const row of readContainerRows(file, mapping, (opening) => readTraceRows({ ...opening, name, table }))) {
    if ("value" in row) survey.seeRow(row.value);
    if (survey.isDone) break;
  }
  return survey.fields;
}

class Scan {
  private readonly scratch: ScratchWriter;
  private readonly batches: BatchWriter;
  private readonly surveys: Survey[] = [];
  /** The members that have a row which is not UTF-8. */
  private readonly undecodable = new Set<number>();
  private readonly arePadded: readonly boolean[];
  private isPlainlyTraces = false;
  private checkpoint?: Checkpoint;

  constructor(
    private readonly input: ScanInput,
    private readonly task: TaskContext,
    emit: (part: ScanPart) => void,
  ) {
    this.scratch = new ScratchWriter(input.scratch);
    this.batches = new BatchWriter(this.scratch, (batch) => emit({ ...batch, isPlainlyTraces: this.isPlainlyTraces }));
    this.checkpoint = input.from;
    this.arePadded = input.members.map(({ file }) => isColumnar(file));
  }

  async run(): Promise<Checkpoint | undefined> {
    const { members, from, required = {} } = this.input;
    const failures: unknown[] = [];
    for (const [index, { file, name }] of members.entries()) {
      if (this.hasEnough) break;
      const before = this.batches.count;
      await this.scanMember(index).catch((error: unknown) => {
        const isOfAll = error instanceof UnclearField || (error instanceof Unmapped && "dump" in error.question);
        if (isOfAll && name !== undefined) throw new Unmapped(`in ${name}, ${error.message}`, error.question);
        const isPartlyRead = this.batches.count > before;
        if (name === undefined && (!isPartlyRead || error instanceof Unmapped || !(error instanceof InputError)))
          throw error;
        failures.push(error);
        this.checkpoint = undefined;
        // A folder of traces may hold other JSON too.
        const isOther = error instanceof Unmapped && "fields" in error.question;
        const message = `${isPartlyRead ? "The rest of it" : "It"} was not read: ${getErrorMessage(error)}.`;
        this.batches.report({ file, severity: isOther ? "warning" : "error", message });
      });
    }
    const question = failures.find((error) => error instanceof Unmapped);
    if (this.batches.count === 0 && question) throw question;
    if (!from && !this.hasEnough && this.batches.count > 0) this.checkMapping(required);
    this.batches.flush();
    return members[0].name === undefined ? this.checkpoint : undefined;
  }

  private get hasEnough(): boolean {
    return this.batches.count >= (this.input.limit ?? Infinity);
  }

  private async scanMember(index: number): Promise<void> {
    const { input, scratch, batches } = this;
    const { file, name, mapping, isEncodingGiven } = input.members[index];
    const table = openLabelTable(input.members[index]);
    const survey = new Survey(mapping, name === undefined ? [] : ["file"]);
    const warn = (message: string) => batches.report({ file, severity: "warning", message });
    // They wait until it is clear that the file is meant to hold traces.
    const held: TraceRow[] = [];
    let position = input.from?.position ?? 0;
    const takeHeld = () => {
      held.forEach((row, place) => this.take(row, index, position - held.length + place, survey));
      held.length = 0;
    };

    const opening = { file, name, mapping, table, isEncodingStored: !isEncodingGiven, scratch, warn, from: input.from };
    for await (const row of readTraceRows(opening)) {
      if ("value" in row) survey.seeRow(row.value);
      held.push(row);
      position++;
      if (survey.hasTraces || input.from) takeHeld();
      else if (survey.isDone || held.length === MOST_BROKEN_AT_START) break;

      if ("value" in row)
        this.isPlainlyTraces = name !== undefined || (survey.isMostlyTraces && !couldBeOther(row, position));
      if (this.hasEnough) return;
      if (batches.count > LIMITS.traces) throw new InputError(`it holds over ${LIMITS.traces / 1e6} million traces`);
      if (!batches.isDue || !(survey.isDone || this.isPlainlyTraces)) continue;
      batches.flush();
      const title = `Opening ${path.basename(input.path)}`;
      this.task.onProgress?.({ title, done: index + row.progress, total: input.members.length });
    }

    if (position === 0) throw new InputError("it holds no rows");
    const unmapped = survey.hasTraces || input.from ? undefined : survey.unmapped();
    // The fields may be spelt in the very rows that cannot be decoded.
    const fault = held.flatMap((row) => ("problem" in row ? row.problem : [])).find(isDecodingFault);
    if (fault && !(unmapped && mapping.encoding)) throw new Undecodable(fault);
    if (unmapped) throw unmapped;
    takeHeld();
    this.surveys.push(survey);
  }

  private take(row: TraceRow, member: number, position: number, survey: Survey): void {
    const { batches, input } = this;
    try {
      if ("problem" in row) throw new TraceError(row.problem);
      const { source, at } = row;
      const canResume = source?.lineEnd !== undefined && at && source.fd !== input.scratch;
      this.checkpoint = canResume ? { offset: source.lineEnd, line: at.line, position: position + 1 } : undefined;
      const handling = { echoes: row.echoes, skipsFields: source !== undefined };
      const value = this.arePadded[member] ? withoutPadding(row.value) : row.value;
      for (const [variant, trace] of tracesOfMember(value, position, input.members[member], handling).entries()) {
        survey.seeTrace(trace);
        batches.add(trace, row, { member, position, variant });
      }
    } catch (error) {
      if (!(error instanceof TraceError)) throw error;
      const decodingFault = isDecodingFault(error.message) && !this.undecodable.has(member) ? error.message : undefined;
      if (decodingFault) this.undecodable.add(member);
      const message = `Row ${position} was not read: ${error.message}.${decodingFault ? ` ${NAME_THE_ENCODING}.` : ""}`;
      batches.report({
        file: input.members[member].file,
        line: row.at?.line,
        severity: "error",
        message,
        decodingFault,
      });
    }
  }

  /** What was typed has to fit some file. What is stored may be meant for others too, so a miss there is only said. */
  private checkMapping(required: Mapping): void {
    const { members, path: file } = this.input;
    const slip = firstMiss(this.surveys, required, "all");
    if (slip) throw new InputError(slip);
    const doubt = firstMiss(this.surveys, members[0].mapping, "any");
    if (doubt) this.batches.report({ file, severity: "warning", message: `Check the spelling: ${doubt}.` });
  }
}

/** A list of words, or one object with a `text`, may be any program's settings. */
function couldBeOther({ value, source }: Extract<TraceRow, { value: unknown }>, count: number): boolean {
  const isLoneObject = count === 1 && source !== undefined && source.lineEnd === undefined && isFields(value);
  return typeof value === "string" || (isLoneObject && "text" in value && !("label" in value));
}
