import path from "node:path";
import { window, workspace } from "vscode";
import { type ChosenOn, type Destination, TrainProbe } from "../../protocol/probes";
import { type FormField, fillIn } from "../dialogs/form";
import { offerRetry, tell, warn } from "../dialogs/messages";
import { fileName, filesInQuestion, chooseFolder, settleLabels } from "../dialogs/trace-files";
import { requireTrust, useProbe } from "../lenses/probe-files";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import {
  FEATURES,
  FILES,
  groupsField,
  INPUT,
  METHOD,
  type ProbeFormInput,
  POOLING,
  buildRequest,
  ROLES_SCORED,
} from "./fields";
import { askWhereToSaveProbe } from "./save-probe";

interface Training extends ProbeFormInput {
  /** By default, a new file that is named after the traces'. */
  readonly saveAs?: { readonly file: string } | "nothing";
  readonly chosenOn?: ChosenOn;
  readonly sweptLayers?: number[];
}

const NO_PROBE = "Nothing: only cross-validate";

const SAVE_AS: FormField<Training> = {
  label: "Save as",
  show: ({ saveAs }) => (saveAs === "nothing" ? NO_PROBE : (saveAs?.file ?? "a new file, named after the traces")),
  async ask({ files }) {
    const picked = await window.showQuickPick(["A file…", NO_PROBE], { title: "Save As", ignoreFocusOut: true });
    if (picked !== "A file…") return picked === undefined ? undefined : { saveAs: "nothing" };
    const file = await askWhereToSaveProbe(path.parse(fileName(files.at(0) ?? "new")).name);
    return file === undefined ? undefined : { saveAs: { file } };
  },
};

export async function trainProbe(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  const files = await filesInQuestion(services, selection);
  if (files.length > 0) await train(services, { files });
}

export async function trainProbeWithOptions(services: Services, _clicked?: unknown, selection?: unknown) {
  await askAndTrain(services, { files: await filesInQuestion(services, selection) });
}

export async function askAndTrain(services: Services, first: Training): Promise<void> {
  const fields = [FILES, METHOD, INPUT, FEATURES, POOLING, ROLES_SCORED, groupsField(services), SAVE_AS];
  const input = await fillIn<Training>({ title: "Train a Probe", start: "Train", fields }, first);
  if (input) await train(services, input);
}

export async function train(services: Services, input: Training): Promise<void> {
  requireTrust();
  if (input.files.length === 0) throw new Error("Choose at least one trace file to train on.");
  if (!(await settleLabels(services, input.files))) return;
  const destination = getDestination(input);
  const request = buildRequest(input);
  const chosenOn = Array.isArray(request.recipe.features) ? input.chosenOn : undefined;
  const outcome = await services.server.client
    .sendRequest(TrainProbe, { ...request, destination, chosenOn, sweptLayers: input.sweptLayers })
    .catch((error: unknown) => offerRetry(error, "Options…", () => askAndTrain(services, input)));
  if (!outcome) return;
  if ("locked" in outcome)
    return offerRetry(outcome.locked, "Cross-Validate Instead", () => train(services, { ...input, saveAs: "nothing" }));
  if ("untested" in outcome) return useUntested(services, outcome);

  // Leave to replace a file holds for one training.
  const again = { ...input, saveAs: destination ? undefined : input.saveAs };
  const { probeFile, result } = outcome;
  const probe = probeFile !== undefined && result.kind === "report" ? result.report.probe : undefined;
  showResult(services, outcome, { probe, changeOptions: () => askAndTrain(services, again) });
  if (probeFile === undefined) return;
  const name = await useProbe(services, probeFile);
  tell(`The probe "${name}" now highlights traces. It is saved in ${workspace.asRelativePath(probeFile)}.`);
}

async function useUntested(services: Services, { probeFile, untested }: { probeFile: string; untested: string }) {
  const name = await useProbe(services, probeFile);
  warn(`The probe "${name}" is saved in ${workspace.asRelativePath(probeFile)}, with no report. ${untested}`);
}

function getDestination({ files, saveAs }: Training): Destination | undefined {
  if (saveAs) return saveAs === "nothing" ? undefined : saveAs;
  return { folder: chooseFolder(files[0]) };
}
