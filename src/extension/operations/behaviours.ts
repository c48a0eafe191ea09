import { scoring } from "../list/score-all";
import { askingChoices } from "../ask/choices";
import { fineTuning } from "../ask/fine-tune";
import { judging } from "../ask/judge";
import { studyingPersona } from "../ask/persona";
import { measuringSycophancy } from "../ask/sycophancy";
import { describing, selecting } from "../descriptions/describe";
import { ranking } from "../features/ranking";
import { calibrating } from "../monitor/calibrate";
import { scanning } from "../monitor/scan";
import { trainingOnHits } from "../monitor/train-on-hits";
import { auditing } from "../probes/audit";
import { evaluating } from "../probes/check";
import { comparing } from "../probes/compare";
import { showingReport } from "../probes/show-report";
import { sweeping } from "../probes/sweep";
import { writingTestVectors } from "../probes/test-vectors";
import { training } from "../probes/train";
import { comparingModels } from "../reading/compare-models";
import { explaining } from "../reading/explain";
import { exporting } from "../reading/export";
import { tellWritten } from "../reading/share";
import { showingLogitLens } from "../reading/logit-lens";
import type { Behaviour } from "./behaviour";

/** By the operation's name. */
export const BEHAVIOURS: Readonly<Partial<Record<string, Behaviour>>> = {
  audit: auditing,
  calibrate: calibrating,
  compare: comparing,
  compareModels: comparingModels,
  logitLens: showingLogitLens,
  evaluate: evaluating,
  explain: explaining,
  exportReadings: exporting,
  inspect: { finish: tellWritten },
  probeReport: showingReport,
  scan: scanning,
  trainOnHits: trainingOnHits,
  score: scoring,
  rankFeatures: ranking,
  describeFeatures: describing,
  selectFeatures: selecting,
  sweep: sweeping,
  train: training,
  writeTestVectors: writingTestVectors,
  judge: judging,
  askChoices: askingChoices,
  sycophancy: measuringSycophancy,
  persona: studyingPersona,
  fineTune: fineTuning,
};
