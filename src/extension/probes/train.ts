import path from "node:path";
import { Uri, window, workspace } from "vscode";
import type { TrainInput, TrainResult } from "../../operations/train/spec";
import type { FormField } from "../dialogs/form";
import { chooseFolder } from "../dialogs/trace-files";
import { requireTrust } from "../dialogs/files";
import type { Behaviour } from "../operations/behaviour";
import { REPORT_STEPS } from "./report-steps";
import { askWhereToSaveProbe, useSavedProbe } from "./save-probe";

const SAVING = { free: "a new file, named after the traces", named: "A file…", none: "Nothing: only cross-validate" };

const getStem = (files: readonly string[] = []) => path.parse(files.at(0) ?? "new").name;

const SAVE_AS: FormField<Partial<TrainInput>> = {
  label: "Save as",
  show: ({ save = true, out }) => (save ? (out ? workspace.asRelativePath(out) : SAVING.free) : SAVING.none),
  async ask({ files }) {
    const picked = await window.showQuickPick([SAVING.named, SAVING.none], { title: "Save As", ignoreFocusOut: true });
    if (picked !== SAVING.named) return picked === undefined ? undefined : { save: false, out: undefined };
    const out = await askWhereToSaveProbe(getStem(files));
    return out === undefined ? undefined : { save: true, out };
  },
};

export const training: Behaviour<TrainInput, TrainResult> = {
  /** Nobody should answer questions for a training that is then refused. */
  start(_, found) {
    requireTrust();
    return Promise.resolve(found);
  },

  fields: () => ({ out: SAVE_AS }),
  // Permission to replace a file holds for one training run only.
  usedOnce: ["out"],

  prepare(_, { chosenOn, chosenOnTraces, ...values }) {
    requireTrust();
    const { files = [], save = true, features } = values;
    const input = { ...values, ...(Array.isArray(features) && { chosenOn, chosenOnTraces }) };
    const folder = files.length > 0 ? chooseFolder(Uri.file(files[0]).toString()) : undefined;
    return Promise.resolve({ ...input, ...(save ? { folder } : { name: getStem(files) }) });
  },

  remedies: { LockedError: { text: "Cross-Validate Instead", changes: { save: false, out: undefined } } },
  finish: (services, { result: { saved } }) => saved && useSavedProbe(services, saved),
  steps: REPORT_STEPS,
  locateProbe: ({ result }) => result.saved?.file,
  makesProbe: true,
};
