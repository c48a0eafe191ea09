import type { ResultPage, Section } from "../../protocol/sections";
import { firstWords } from "../../traces/trace";
import { table, type TableColumn } from "../shared/sections";
import type { TraceRow } from "./spec";

export function viewRow(row: TraceRow, leading: readonly TableColumn<TraceRow>[]): Section[] {
  return [table([row], [...leading, { title: "first words", cell: ({ turns }) => firstWords(turns) || "(empty)" }])];
}

export function view(): ResultPage {
  return { title: "Traces", sections: [] };
}
