import type { Analyser } from "../../analysis/analyser";
import { type ColumnType, type DataColumn, widenType } from "../../store/table-writer";
import type { Traces } from "../../traces/trace";
import { listSourceColumns } from "../shared/table-file";
import type { ScoreRow } from "./spec";

/** They are named as `pandas.json_normalize` names the keys of the rows, so no field can take another column's name. */
export function listScoreColumns(traces: Traces, { probes, source }: Analyser): DataColumn<ScoreRow>[] {
  let labelType: ColumnType | undefined;
  const fieldTypes = new Map<string, ColumnType>();
  for (const { label, fields = {} } of traces) {
    if (label !== null) labelType = widenType(labelType, label);
    for (const [name, value] of Object.entries(fields)) fieldTypes.set(name, widenType(fieldTypes.get(name), value));
  }
  const column = (name: string, type: ColumnType, cell: DataColumn<ScoreRow>["cell"]) => ({ name, type, cell });
  return [
    column("id", "text", ({ id }) => id),
    column("label", labelType ?? "text", ({ label }) => label),
    ...probes.flatMap(({ name, calibration }) => [
      column(`scores.${name}`, "number", ({ scores }) => scores[name]),
      column(`flagged.${name}`, "boolean", ({ flagged }) => flagged[name]),
      ...(calibration ? [column(`percentiles.${name}`, "number", ({ percentiles }) => percentiles?.[name])] : []),
    ]),
    column("tokens", "integer", ({ tokens }) => tokens),
    ...listSourceColumns(source),
    column("notices", "text", ({ notices }) => notices?.map(({ message }) => message).join(" ")),
    ...Array.from(fieldTypes, ([name, type]) =>
      column(`fields.${name}`, type, ({ fields }) => (Object.hasOwn(fields, name) ? fields[name] : null)),
    ),
  ];
}
