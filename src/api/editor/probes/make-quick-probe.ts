import { claimProbe } from "../../../analysis/outputs";
import { quickProbe } from "../../../analysis/probes/quick";
import { readProbe } from "../../../probes/probe-file";
import type { MakeQuickProbe, SaveQuickProbe } from "../../../protocol/probes";
import type { RequestHandlerFn } from "../context";
import { resolveProbeFile, getProbeName, saveProbe } from "./destination";
import { withAnalyser } from "../lenses/with-analyser";

export const makeQuickProbe: RequestHandlerFn<typeof MakeQuickProbe> = (context, { examples, file }, signal) =>
  withAnalyser(context, signal, async (analyser, task) => {
    const name = getProbeName(resolveProbeFile({ file }, "", analyser.probes));
    const output = await claimProbe(file, { approve: context.client.approveReplacement });
    const { workspaceFolder } = context.lens.options;
    await saveProbe(output, await quickProbe(analyser, [...examples], { name, workspaceFolder }, task));
  });

export const saveQuickProbe: RequestHandlerFn<typeof SaveQuickProbe> = async ({ client, lens }, { file, target }) => {
  const { analyser } = await lens.open();
  const others = analyser.probes.filter(({ path }) => path !== file);
  const output = await claimProbe(resolveProbeFile({ file: target }, "", others), {
    approve: client.approveReplacement,
  });
  const { path: _, ...probe } = await readProbe(file);
  await saveProbe(output, probe);
};
