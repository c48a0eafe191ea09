import path from "node:path";
import { Uri, window, workspace } from "vscode";
import type { Audit, AuditInput } from "../../operations/audit/spec";
import { ListAuditTerms } from "../../protocol/probes";
import { formatQuantity } from "../../protocol/wording";
import type { FormField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { askForList } from "../dialogs/questions";
import { chooseFiles, settleLabels } from "../dialogs/trace-files";
import { askForProbePath } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";
import { toUris } from "../operations/form-fields";
import type { Services } from "../services";

type Values = Partial<AuditInput>;

export const auditing: Behaviour<AuditInput, Audit> = {
  async start({ server: { status }, choices }, { files = [], ...found }) {
    const chosen = files.length > 1 ? files : (await chooseFiles(toUris(files)))?.map((uri) => Uri.parse(uri).fsPath);
    const datasets = chosen?.length ? await askForReference(chosen) : undefined;
    const inView = status.lens?.probeFiles[status.lens.probes.findIndex(({ name }) => name === choices.view.probe)];
    return datasets && { ...(inView && { probes: [inView] }), ...found, ...datasets };
  },

  fields: (services) => ({
    reference: REFERENCE,
    terms: createTermsField(services),
    probes: createProbeField(services),
  }),

  /** Most figures need no label, so a file whose labels stay unsettled is audited all the same. */
  async prepare(services, values) {
    await settleLabels(services, toUris(listDatasets(values)));
    return values;
  },

  locateProbe: ({ input, result }, lens) =>
    result.probe ? ((input.probes as string[] | undefined) ?? lens?.probeFiles)?.at(0) : undefined,
};

function listDatasets({ reference, files = [] }: Values): string[] {
  return [...new Set([reference ?? [], files].flat())];
}

async function askForReference(files: readonly string[]): Promise<Values | undefined> {
  const items = files.map((file) => ({ label: inert(workspace.asRelativePath(file)), file }));
  const options = { title: "The Reference", placeHolder: "The dataset that the others are measured against" };
  const picked =
    items.length === 1 ? items[0] : await window.showQuickPick(items, { ...options, ignoreFocusOut: true });
  return picked && { reference: picked.file, files: files.filter((file) => file !== picked.file) };
}

const REFERENCE: FormField<Values> = {
  label: "Reference",
  show: ({ reference = "" }) => path.basename(reference),
  ask: (values) => askForReference(listDatasets(values)),
};

/** It starts from the terms in force, so that one can be added to them. */
function createTermsField({ server }: Services): FormField<Values> {
  return {
    label: "Terms",
    show: ({ terms }) => (terms ? `${formatQuantity(terms.length, "term")}: ${terms.join(", ")}` : "the default ones"),
    async ask({ terms }) {
      const prompt = 'Words and phrases, separated by commas. To keep a list, put it under "terms" in tracescope.json.';
      const listed = await askForList("Terms", prompt, terms ?? (await server.client.sendRequest(ListAuditTerms, {})));
      return listed && { terms: listed.length > 0 ? listed : undefined };
    },
  };
}

function createProbeField(services: Services): FormField<Values> {
  return {
    label: "Probe",
    show({ textOnly, probes }) {
      const file = probes?.at(0) ?? services.server.status.lens?.probeFiles.at(0);
      return textOnly ? undefined : file ? path.basename(file, ".probe.json") : "the lens's first, if it has any";
    },
    async ask() {
      const probe = await askForProbePath(services, "Choose a Probe");
      return probe === undefined ? undefined : { probes: [probe] };
    },
  };
}
