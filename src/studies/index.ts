/** The table of studies: `import { … } from "tracescope/studies"`. Each is an operation that is written on the public API alone. */
export { sycophancy } from "./sycophancy/run";
export { persona } from "./persona/run";
export { personaDirections } from "./directions/run";
export { fineTune } from "./fine-tuning/run";

export type { SycophancyReport } from "./sycophancy/spec";
export type { PersonaReport } from "./persona/report";
export type { FineTuning } from "./fine-tuning/spec";
