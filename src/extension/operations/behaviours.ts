import { evaluating } from "../probes/check";
import { exporting } from "../reading/export";
import type { Behaviour } from "./behaviour";

/** By the operation's name. */
export const BEHAVIOURS: Readonly<Partial<Record<string, Behaviour>>> = {
  evaluate: evaluating,
  exportReadings: exporting,
};
