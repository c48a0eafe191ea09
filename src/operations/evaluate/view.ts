export { viewReport as view } from "../shared/report-view";
