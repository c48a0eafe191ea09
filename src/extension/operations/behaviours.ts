import { auditing } from "../probes/audit";
import { evaluating } from "../probes/check";
import { comparing } from "../probes/compare";
import { sweeping } from "../probes/sweep";
import { training } from "../probes/train";
import { exporting } from "../reading/export";
import type { Behaviour } from "./behaviour";

/** By the operation's name. */
export const BEHAVIOURS: Readonly<Partial<Record<string, Behaviour>>> = {
  audit: auditing,
  compare: comparing,
  evaluate: evaluating,
  exportReadings: exporting,
  sweep: sweeping,
  train: training,
};
