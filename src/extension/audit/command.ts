import { Uri, window, workspace } from "vscode";
import { BeginAudit, ListAuditTerms } from "../../protocol/audit";
import { counted } from "../../protocol/wording";
import { type FormField, fillIn, choiceField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { askForList } from "../dialogs/questions";
import { chooseFiles, fileName, filesInQuestion, settleLabels } from "../dialogs/trace-files";
import { askForProbe } from "../lenses/probes";
import { groupsField } from "../probes/fields";
import type { Services } from "../services";
import { showAudit } from "./panel";

interface Order {
  /** The first is the reference. */
  readonly files: readonly string[];
  readonly groupField?: string;
  readonly terms?: readonly string[];
  readonly isTextOnly: boolean;
  readonly probe?: string;
}

export async function auditDatasets(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  const { server, choices, list } = services;
  const selected = Array.isArray(selection)
    ? await filesInQuestion(services, selection)
    : [list.file?.toString() ?? []].flat();
  const chosen = selected.length > 1 ? selected : await chooseFiles(selected);
  const files = chosen?.length ? await withReference(chosen) : undefined;
  if (!files) return;
  const form = {
    title: "Audit Datasets",
    start: "Audit",
    fields: [REFERENCE, DATASETS, groupsField(services), termsField(services), FIGURES, probeField(services)],
  };
  async function askAndAudit(first: Order): Promise<void> {
    const input = await fillIn<Order>(form, first);
    if (!input) return;
    // Most figures need no label, so a file whose labels stay unsettled is audited all the same.
    await settleLabels(services, input.files);
    const kept = await server.client.sendRequest(BeginAudit, input);
    await showAudit(services, kept, input, () => askAndAudit(input));
  }
  const probe = server.status.lens?.probes.find(({ name }) => name === choices.view.probe)?.name;
  await askAndAudit({ files, isTextOnly: false, probe });
}

/** The same files, with the one that the user picks first. */
async function withReference(files: readonly string[]): Promise<readonly string[] | undefined> {
  if (files.length === 1) return files;
  const items = files.map((file) => ({ label: inert(workspace.asRelativePath(Uri.parse(file))), file }));
  const options = { title: "The Reference", placeHolder: "The dataset that the others are measured against" };
  const picked = await window.showQuickPick(items, { ...options, ignoreFocusOut: true });
  return picked && [...new Set([picked.file, ...files])];
}

const REFERENCE: FormField<Order> = {
  label: "Reference",
  show: ({ files }) => fileName(files[0]),
  ask: async ({ files }) => ({ files: (await withReference(files)) ?? files }),
};

const DATASETS: FormField<Order> = {
  label: "Other datasets",
  show: ({ files }) => files.slice(1).map(fileName).join(", ") || "none",
  ask: async ({ files }) => ({ files: [...new Set([files[0], ...((await chooseFiles(files.slice(1))) ?? files)])] }),
};

const FIGURES = choiceField<Order, "isTextOnly">("Figures", "isTextOnly", [
  {
    value: false,
    label: "Text and activations",
    detail: "Those of the text come at once, and the lens adds the others",
  },
  { value: true, label: "Text only", detail: "No model is loaded" },
]);

function termsField({ server }: Services): FormField<Order> {
  return {
    label: "Terms",
    show: ({ terms }) => (terms ? `${counted(terms.length, "term")}: ${terms.join(", ")}` : "the default ones"),
    async ask({ terms }) {
      const prompt = 'Words and phrases, separated by commas. To keep a list, put it under "terms" in tracescope.json.';
      const listed = await askForList("Terms", prompt, terms ?? (await server.client.sendRequest(ListAuditTerms, {})));
      return listed && { terms: listed.length > 0 ? listed : undefined };
    },
  };
}

function probeField(services: Services): FormField<Order> {
  return {
    label: "Probe",
    show: ({ isTextOnly, probe }) =>
      isTextOnly
        ? undefined
        : (probe ?? services.server.status.lens?.probes.at(0)?.name ?? "the lens's first, if it has any"),
    ask: async ({ probe }) => ({ probe: (await askForProbe(services)) ?? probe }),
  };
}
