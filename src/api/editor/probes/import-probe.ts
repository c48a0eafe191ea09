import path from "node:path";
import { importProbe as run } from "../../../analysis/import-probe";
import { claimProbe } from "../../../analysis/outputs";
import { saveProbe } from "../../../analysis/probes/destination";
import { pickLensParts } from "../../../probes/probe";
import type { ImportProbe } from "../../../protocol/probes";
import type { RequestHandlerFn } from "../context";

export const importProbe: RequestHandlerFn<typeof ImportProbe> = async ({ client, lens }, { file, answers, out }) => {
  const { workspaceFolder } = lens.options;
  const outcome = await run({ file, name: path.parse(file).name, answers, workspaceFolder });
  if ("questions" in outcome) return { question: outcome.questions[0] };
  if (out !== undefined)
    await saveProbe(await claimProbe(out, { approve: client.approveReplacement, inputs: [file] }), outcome.probe);
  return { notes: outcome.notes, lens: pickLensParts(outcome.probe) };
};
