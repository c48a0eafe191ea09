import { describeOrigin } from "../../analysis/get-dataset";
import type { ResultPage, Section } from "../../protocol/sections";
import { group, paragraph } from "../shared/sections";
import type { DatasetRow } from "./spec";

export function viewRow(row: DatasetRow): Section[] {
  return [
    "file" in row ? paragraph(row.file) : group(row.name, paragraph(row.description), paragraph(describeOrigin(row))),
  ];
}

export function view(): ResultPage {
  return { title: "Datasets", sections: [] };
}
