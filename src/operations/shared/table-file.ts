/** For the operations that also write their rows to a table. */
import { type SourceFacts, stampSource } from "../../sources/source";
import type { Task } from "../../session/task";
import type { Output } from "../../store/output";
import { type DataColumn, TableWriter } from "../../store/table-writer";

/** A task that ends before `finish` leaves no file. */
export function openTable<Row>(output: Output, columns: readonly DataColumn<Row>[], task: Task) {
  const writer = new TableWriter(output, columns);
  task.defer(() => writer.dispose());
  return {
    append: (rows: readonly Row[]) => writer.append(rows),
    finish: () => writer.finish().then(() => task.onInfo(`Wrote the table to ${output.file}.`)),
  };
}

/** A table names its source and precision, unless it was read exactly on this machine. */
export function listSourceColumns(source: SourceFacts): DataColumn<unknown>[] {
  return Object.entries<string>({ ...stampSource(source) }).map(([name, value]) => ({
    name,
    type: "text",
    cell: () => value,
  }));
}
