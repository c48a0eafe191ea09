import { AddJudge } from "../../../protocol/asking";
import { BreakDown, ExportResult, FindResultPage, ForgetResult, ListResultFields } from "../../../protocol/probes";
import { notification, request } from "../route";
import { addJudge } from "./add-judge";
import { breakDown, exportResult, findResultPage, listResultFields } from "./kept-results";

/** Batch jobs, and the results that they keep. */
export const BATCH_ROUTES = [
  request(AddJudge, addJudge),
  request(BreakDown, breakDown),
  request(ExportResult, exportResult),
  request(FindResultPage, findResultPage),
  request(ListResultFields, listResultFields),
  notification(ForgetResult, (context, { id }) => context.results.forget(id)),
];
