import { resolveTerms } from "../../../operations/audit/text";
import { LocateInTrace } from "../../../protocol/explanation";
import { GetDocumentTrace } from "../../../protocol/lsp";
import { AmendReport, ExportResult, FindLinkedTrace, RunOperation } from "../../../protocol/operations";
import { DescribeData, ListAuditTerms } from "../../../protocol/probes";
import { request } from "../route";
import { describeData } from "./describe-data";
import { getDocumentTrace } from "./document-trace";
import { locateInTrace } from "./locate-in-trace";
import { amendReport, exportResult, findLinkedTrace } from "./results";
import { runOperation } from "./run";

/** Every operation is one request. The others serve its form and its result's page. */
export const OPERATION_ROUTES = [
  request(RunOperation, runOperation),
  request(AmendReport, amendReport),
  request(DescribeData, describeData),
  request(ExportResult, exportResult),
  request(FindLinkedTrace, findLinkedTrace),
  request(LocateInTrace, locateInTrace),
  request(GetDocumentTrace, getDocumentTrace),
  request(ListAuditTerms, ({ session }) => resolveTerms(undefined, session.workspaceFolder)),
];
