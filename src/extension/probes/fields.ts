/** The options that training, sweeping and comparing share. */
import { window } from "vscode";
import { type Data, DescribeData } from "../../protocol/probes";
import { type Method, METHOD_NAMES } from "../../protocol/report";
import { type FormField, choiceField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { askForIndices } from "../dialogs/questions";
import type { Services } from "../services";

export interface ProbeFormInput extends Data {
  readonly method?: Method;
  readonly layers?: number[];
}

export const METHOD = choiceField<ProbeFormInput, "method">("Method", "method", [
  { value: "logistic", label: METHOD_NAMES.logistic, detail: "With an L2 penalty that is chosen inside the folds" },
  { value: "difference", label: METHOD_NAMES.difference, detail: "The direction from the negatives to the positives" },
]);

/** @param fallback What no layers stand for. */
export function layersField(fallback: string): FormField<Pick<ProbeFormInput, "layers">> {
  return {
    label: "Layers",
    show: ({ layers }) => layers?.join(", ") ?? fallback,
    async ask({ layers }) {
      const listed = await askForIndices("Layers", `Blocks, counted from 0. Leave it empty for ${fallback}.`, layers);
      return listed && { layers: listed.length > 0 ? listed : undefined };
    },
  };
}

export function groupsField({ server }: Services): FormField<ProbeFormInput> {
  const always = "the same prompt, and near-duplicates";
  return {
    label: "Keep in one fold",
    show: ({ groupField }) => (groupField === undefined ? always : `the same ${groupField}, ${always}`),
    async ask({ files }) {
      const items = server.client
        .sendRequest(DescribeData, { files })
        .then(({ fields }) => [undefined, ...fields].map((field) => ({ label: inert(field ?? "No field"), field })));
      const picked = await window.showQuickPick(items, { title: "Keep Traces Together by", ignoreFocusOut: true });
      return picked && { groupField: picked.field };
    },
  };
}
