import { describeDiagnosis, diagnose as runChecks } from "../../../analysis/doctor";
import type { Diagnose } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";

export const diagnose: RequestHandlerFn<typeof Diagnose> = async ({ client, lens }, _, signal) =>
  describeDiagnosis(await client.withProgress(signal, (task) => runChecks(lens.options, task)));
