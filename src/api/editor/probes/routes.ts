import { ImportProbe, MakeQuickProbe, SaveQuickProbe, TakeExample } from "../../../protocol/probes";
import { request } from "../route";
import { importProbe } from "./import-probe";
import { makeQuickProbe, saveQuickProbe } from "./make-quick-probe";
import { takeExample } from "./take-example";

/** Probes that are imported, or made from a few marked examples. */
export const PROBE_ROUTES = [
  request(ImportProbe, importProbe),
  request(MakeQuickProbe, makeQuickProbe),
  request(SaveQuickProbe, saveQuickProbe),
  request(TakeExample, takeExample),
];
