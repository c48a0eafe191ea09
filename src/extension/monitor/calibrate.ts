import { Uri } from "vscode";
import type { CalibrateInput, CalibrateResult } from "../../operations/calibrate/spec";
import { requireTrust } from "../dialogs/files";
import { chooseFolder } from "../dialogs/trace-files";
import { askForProbePath } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";
import { requestOperation } from "../operations/request";
import { useSavedProbe } from "../probes/save-probe";

export const calibrating: Behaviour<CalibrateInput, CalibrateResult> = {
  async start(services, found) {
    requireTrust();
    const probe = found.probe ?? (await askForProbePath(services, "Calibrate a Probe"));
    return probe === undefined ? undefined : { ...found, probe };
  },

  prepare(_, values) {
    const file = values.files?.at(0);
    return Promise.resolve({ ...values, folder: file && chooseFolder(Uri.file(file).toString()) });
  },

  finish: (services, { result }) => useSavedProbe(services, result.saved),
  steps: {
    scan: (_, { outcome }) =>
      requestOperation("scan", { given: { probe: (outcome.result as CalibrateResult).saved.file } }),
  },
  locateProbe: ({ result }) => result.saved.file,
};
