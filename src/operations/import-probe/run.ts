import { importProbe as readWeights } from "../../analysis/import-probe";
import { claimProbe } from "../../analysis/outputs";
import { getProbeName } from "../../analysis/probes/destination";
import { writeProbe } from "../../probes/probe-file";
import { InputError, UsageError } from "../../store/errors";
import type { ApproveReplacement } from "../../store/output";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

/** What follows a file's name in an answer: a key, or a slice. */
const PART_OF_A_FILE = /#[^#]*$|\[[-\d:, ]+\]$/;

export const importProbe = defineOperation(spec, view, async (_session, input, task) => {
  const { file, out, force: _, name = getProbeName(out), description, threshold, roles, adapters, ...answers } = input;
  const parts = Object.values<string | undefined>(answers).flatMap((part) => part?.replace(PART_OF_A_FILE, "") ?? []);
  // Here, a file that is in the way counts as a wrong call.
  const approve: ApproveReplacement = (...loss) =>
    task.approveReplacement(...loss).catch((error: unknown) => {
      throw error instanceof InputError ? new UsageError(error.message) : error;
    });
  const output = await claimProbe(out, { approve, inputs: [file, ...parts] });
  const result = await readWeights({ file, answers, name, description, threshold, roles, adapters });
  if ("questions" in result) return result;
  await writeProbe(output, result.probe);
  return { file: out, name, weights: result.probe.weights.length, notes: result.notes };
});
