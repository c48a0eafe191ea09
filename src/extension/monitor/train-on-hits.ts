import { Uri } from "vscode";
import type { TrainOnHitsInput, TrainOnHitsResult } from "../../operations/triage-train/spec";
import { HITS_SUFFIX } from "../../protocol/hits";
import { requireTrust } from "../dialogs/files";
import { chooseFolder, settleLabels } from "../dialogs/trace-files";
import type { Behaviour } from "../operations/behaviour";
import { toUris } from "../operations/form-fields";
import { requestOperation } from "../operations/request";
import { useSavedProbe } from "../probes/save-probe";

export const trainingOnHits: Behaviour<TrainOnHitsInput, TrainOnHitsResult> = {
  start({ hits }, { file, ...found }) {
    requireTrust();
    return Promise.resolve({ ...found, file: hits.file ?? (file?.endsWith(HITS_SUFFIX) ? file : undefined) });
  },

  async prepare(services, values) {
    const { file = "", withFiles = [] } = values;
    if (!(await settleLabels(services, toUris(withFiles)))) return undefined;
    return { ...values, folder: chooseFolder(Uri.file(file).toString()) };
  },

  finish: (services, { result: { saved } }) => saved && useSavedProbe(services, saved),
  steps: {
    calibrate: (_, { outcome }) =>
      requestOperation("calibrate", { given: { probe: (outcome.result as TrainOnHitsResult).saved?.file } }),
  },
  locateProbe: ({ result }) => result.saved?.file,
  makesProbe: true,
};
