export { viewSweep as view } from "../shared/sweep-view";
