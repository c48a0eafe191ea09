/** The table of operations. A line here gives one its command, request, form and library function. */
export { listTraces } from "./traces/run";
export { score } from "./score/run";
export { inspect } from "./inspect/run";
export { exportReadings } from "./export/run";
export { evaluate } from "./evaluate/run";
export { datasets } from "./datasets/run";
export { listLenses } from "./lenses/run";
export { doctor } from "./doctor/run";
export { train } from "./train/run";
export { sweep } from "./sweep/run";
export { compare } from "./compare/run";
export { audit } from "./audit/run";
export { probeReport } from "./probe-report/run";
export { judge } from "./judge/run";
export { askChoices } from "./choices/run";
