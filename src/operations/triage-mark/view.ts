import type { ResultPage } from "../../protocol/sections";
import { viewTriage } from "../shared/triage";
import type { MarkedHits } from "./spec";

export function view(result: MarkedHits): ResultPage {
  return viewTriage(
    result,
    result.hits.filter(({ id }) => result.marked.includes(id)),
  );
}
