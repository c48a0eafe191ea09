import { claimProbe } from "../../../analysis/outputs";
import { checkNameIsFree, getProbeName, saveProbe } from "../../../analysis/probes/destination";
import { quickProbe } from "../../../analysis/probes/quick";
import { readProbe } from "../../../probes/probe-file";
import type { MakeQuickProbe, SaveQuickProbe } from "../../../protocol/probes";
import type { RequestHandlerFn } from "../context";
import { withAnalyser } from "../lenses/with-analyser";

export const makeQuickProbe: RequestHandlerFn<typeof MakeQuickProbe> = (context, { examples, file }, signal) =>
  withAnalyser(context, signal, async (analyser, task) => {
    checkNameIsFree(file, analyser.probes);
    const name = getProbeName(file);
    const output = await claimProbe(file, { approve: context.client.approveReplacement });
    const { workspaceFolder } = context.lens.options;
    await saveProbe(output, await quickProbe(analyser, [...examples], { name, workspaceFolder }, task));
  });

export const saveQuickProbe: RequestHandlerFn<typeof SaveQuickProbe> = async ({ client, lens }, { file, target }) => {
  const { analyser } = await lens.open();
  const others = analyser.probes.filter(({ path }) => path !== file);
  checkNameIsFree(target, others);
  const output = await claimProbe(target, { approve: client.approveReplacement });
  const { path: _, ...probe } = await readProbe(file);
  await saveProbe(output, probe);
};
