import { AddJudge, AskSycophancy, JudgeTraces } from "../../../protocol/asking";
import { AskChoices } from "../../../protocol/continuing";
import { RankFeatures } from "../../../protocol/features";
import { AdoptFineTuning, PlanFineTuning, WriteFineTuning } from "../../../protocol/fine-tuning";
import { AskPersona, ComparePersonaDirections } from "../../../protocol/persona";
import { BreakDown, ExportResult, FindResultPage, ForgetResult, ListResultFields } from "../../../protocol/probes";
import { notification, request } from "../route";
import { addJudge } from "./add-judge";
import { askChoices } from "./ask-choices";
import { askSycophancy } from "./ask-sycophancy";
import { adoptFineTuning, planFineTuning, writeFineTuning } from "./fine-tuning";
import { judgeTraces } from "./judge-traces";
import { breakDown, exportResult, findResultPage, listResultFields } from "./kept-results";
import { askPersona, comparePersonaDirections } from "./persona";
import { rankFeatures } from "./rank-features";

/** Batch jobs, and the results that they keep. */
export const BATCH_ROUTES = [
  request(AddJudge, addJudge),
  request(AdoptFineTuning, adoptFineTuning),
  request(AskChoices, askChoices),
  request(AskPersona, askPersona),
  request(AskSycophancy, askSycophancy),
  request(BreakDown, breakDown),
  request(ComparePersonaDirections, comparePersonaDirections),
  request(ExportResult, exportResult),
  request(FindResultPage, findResultPage),
  request(JudgeTraces, judgeTraces),
  request(ListResultFields, listResultFields),
  request(PlanFineTuning, planFineTuning),
  request(RankFeatures, rankFeatures),
  request(WriteFineTuning, writeFineTuning),
  notification(ForgetResult, (context, { id }) => context.results.forget(id)),
];
