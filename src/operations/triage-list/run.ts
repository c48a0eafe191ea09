import { computeTriage } from "../../review/hits/triage";
import { defineOperation } from "../operation";
import { openHits } from "../shared/triage";
import { spec } from "./spec";
import { view } from "./view";

export const listHits = defineOperation(spec, view, async (session, input, task) =>
  computeTriage(await openHits(session, input, task)),
);
