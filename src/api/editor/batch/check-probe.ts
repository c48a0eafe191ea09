import { notingBrokenRows } from "../../../analysis/broken-rows";
import { evaluateProbe } from "../../../analysis/probes/evaluate";
import type { CheckProbe } from "../../../protocol/probes";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";
import { withAnalyser } from "../lenses/with-analyser";

export const checkProbe: RequestHandlerFn<typeof CheckProbe> = async (context, { probe: wanted, ...data }, signal) => {
  const sets = await openSets(context.files, data);
  const report = await withAnalyser(context, signal, (analyser, task) => {
    const probe = analyser.probes.find(({ name }) => name === wanted);
    if (!probe) throw new InputError(`The lens has no probe called "${wanted}". Add its file first.`);
    return evaluateProbe(analyser, probe, sets, {}, task);
  });
  return context.results.keep({ kind: "report", report: notingBrokenRows(report, sets) }, sets);
};
