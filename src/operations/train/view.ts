import type { ResultPage } from "../../protocol/sections";
import { viewReport } from "../shared/report-view";
import { caveats } from "../shared/sections";
import type { TrainResult } from "./spec";

export function view(result: TrainResult): ResultPage {
  if (result.kind !== "untested") return viewReport(result);
  return { title: `Training of ${result.probe}`, sections: [caveats(result)] };
}
