export { viewTriage as view } from "../shared/triage";
