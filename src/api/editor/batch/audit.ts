/** An audit is shown as soon as it has any figures, and grows on screen. */
import { copiesCsv, datasetsCsv, withSetNames } from "../../../analysis/audit/csv";
import { addLensFigures } from "../../../analysis/audit/lens";
import { addTextConfounds, beginAudit as begin, resolveTerms } from "../../../analysis/audit/text";
import { listTraceFiles } from "../../../analysis/outputs";
import {
  AuditGrew,
  type BeginAudit,
  type ContinueAudit,
  type ExportAudit,
  type ListAuditTerms,
} from "../../../protocol/audit";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import type { Audit } from "../../../protocol/audit-result";
import { InputError } from "../../../store/errors";
import { Output } from "../../../store/output";
import type { Context, RequestHandlerFn } from "../context";
import { openSets } from "./sets";
import { withAnalyser } from "../lenses/with-analyser";

export const listAuditTerms: RequestHandlerFn<typeof ListAuditTerms> = ({ lens }) =>
  resolveTerms(undefined, lens.options.workspaceFolder);

export const beginAudit: RequestHandlerFn<typeof BeginAudit> = async (
  { client, files, lens, results },
  input,
  signal,
) => {
  const terms = await resolveTerms(input.terms, lens.options.workspaceFolder);
  const sets = await openSets(files, input);
  const audit = await client.withProgress(signal, (task) => begin(sets, terms, task));
  return results.keep({ kind: "audit", audit: notingBrokenRows(audit, sets) }, sets);
};

export const continueAudit: RequestHandlerFn<typeof ContinueAudit> = async (
  context,
  { id, isTextOnly, probe: name },
  signal,
) => {
  const { client, results } = context;
  const entry = results.get(id);
  const { sets } = entry;
  const publish = (grown: Audit) => {
    const audit = notingBrokenRows(grown, sets);
    entry.result = { kind: "audit", audit };
    client.sendPart(AuditGrew, id, audit);
  };
  let audit: Audit = { ...getAudit(context, id), notes: [] };
  if (!audit.overlaps)
    publish((audit = await client.withProgress(signal, (task) => addTextConfounds(audit, sets, task))));
  if (isTextOnly) return;
  await withAnalyser(context, signal, (analyser, task) => {
    const probe = name === undefined ? analyser.probes.at(0) : analyser.probes.find((one) => one.name === name);
    if (!probe && name !== undefined) throw new InputError(`The lens has no probe called "${name}". Choose another.`);
    return addLensFigures(audit, { analyser, probe, sets }, task, publish);
  });
};

export const exportAudit: RequestHandlerFn<typeof ExportAudit> = async (context, { id, file, what }) => {
  const audit = withSetNames(getAudit(context, id));
  if (what === "copies" && !audit.overlaps)
    throw new InputError("The search for copies is not done. Wait for it, or continue the audit.");
  const writers = { datasets: datasetsCsv, copies: copiesCsv, json: () => `${JSON.stringify(audit, null, 2)}\n` };
  const inputs = listTraceFiles(context.results.get(id).sets.map(({ path }) => path));
  const output = await Output.claim(file, { approve: context.client.approveReplacement, inputs });
  await output.write(typeof what === "string" ? writers[what](audit) : what.svg);
};

function getAudit({ results }: Context, id: string): Audit {
  const { result } = results.get(id);
  if (result.kind !== "audit") throw new InputError("This result is no audit.");
  return result.audit;
}
