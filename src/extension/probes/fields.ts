/** The options that training, sweeping and comparing share. */
import { window } from "vscode";
import { type Data, DescribeData, type Recipe } from "../../protocol/probes";
import { METHOD_NAMES } from "../../protocol/results";
import { SCORED_ROLES, ROLES } from "../../protocol/roles";
import { type FormField, choiceField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { pickMany, askForIndices } from "../dialogs/questions";
import { chooseFiles, fileName } from "../dialogs/trace-files";
import type { Services } from "../services";

export interface ProbeFormInput extends Data, Recipe {
  readonly layers?: number[];
}

export function buildRequest({ files, groupField, layers, method, input, pooling, roles, features }: ProbeFormInput) {
  const recipe = { method, input, pooling, roles, features: input === "features" ? features : undefined };
  return { files, groupField, layers, recipe };
}

export const FILES: FormField<ProbeFormInput> = {
  label: "Trace files",
  show: ({ files }) => files.map(fileName).join(", ") || "none",
  ask: async ({ files }) => ({ files: (await chooseFiles(files)) ?? files }),
};

export const METHOD = choiceField<ProbeFormInput, "method">("Method", "method", [
  { value: "logistic", label: METHOD_NAMES.logistic, detail: "With an L2 penalty that is chosen inside the folds" },
  { value: "difference", label: METHOD_NAMES.difference, detail: "The direction from the negatives to the positives" },
]);

export const INPUT = choiceField<ProbeFormInput, "input">("Input", "input", [
  { value: "residual", label: "Activations", detail: "At the lens's hook" },
  { value: "features", label: "SAE features", detail: "Those of the lens's SAE" },
]);

export const POOLING = choiceField<ProbeFormInput, "pooling">("Pooling", "pooling", [
  { value: "mean", label: "mean", detail: "The mean of the tokens' scores" },
  { value: "last", label: "last", detail: "The last token's score" },
  { value: "peak", label: "peak", detail: "The highest token's score" },
  { value: "window", label: "window", detail: "The best 16 tokens in a row, for a local signal in a long trace" },
  { value: "max", label: "max", detail: "The score of each input's maximum over the tokens" },
]);

export const ROLES_SCORED: FormField<ProbeFormInput> = {
  label: "Roles",
  show: ({ roles = SCORED_ROLES }) => roles.join(", "),
  async ask({ roles = SCORED_ROLES }) {
    const choices = ROLES.map((value) => ({ value, label: value }));
    const picked = await pickMany("Whose Turns Are Scored", choices, roles);
    return picked?.length ? { roles: picked } : undefined;
  },
};

export const FEATURES: FormField<ProbeFormInput> = {
  label: "Features",
  show: ({ input, features = "selective" }) =>
    input === "features" ? (Array.isArray(features) ? features.join(", ") : features) : undefined,
  async ask({ features }) {
    const choices = [
      { label: "selective", detail: "Those that fire more on positives, chosen inside the folds" },
      { label: "all" },
      { label: "A list…" },
    ] as const;
    const picked = await window.showQuickPick(choices, { title: "Features", ignoreFocusOut: true });
    if (picked?.label !== "A list…") return picked && { features: picked.label };
    const listed = await askForIndices("Features", "Their indices", Array.isArray(features) ? features : []);
    return listed?.length ? { features: listed } : undefined;
  },
};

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
