import type { ResultPage } from "../../protocol/sections";
import { describeExport, type SavedExport } from "../../review/export/save";
import { paragraph } from "../shared/sections";

export function view(exported: SavedExport): ResultPage {
  return { title: "Settled labels", sections: [paragraph(describeExport(exported))] };
}
