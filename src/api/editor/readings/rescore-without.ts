import { describeRescoring, rescoreWithout as rescore } from "../../../analysis/explain/rescore";
import type { RescoreWithout } from "../../../protocol/explain";
import type { RequestHandlerFn } from "../context";
import { requireCurve } from "../../../analysis/presenting/presenter";
import { tokensIn } from "./token-ranges";

export const rescoreWithout: RequestHandlerFn<typeof RescoreWithout> = async (context, { uri, range }, request) => {
  const { client, documents, lens, view } = context;
  const signal = AbortSignal.any([request, lens.signal]);
  const reading = documents.requireReading(uri);
  const { analysis, ranges } = await reading.until(() => false);
  const { turns } = (await reading.source).trace;
  const { analyser } = await lens.open();
  const positions = tokensIn(ranges, range);
  const input = { turns, analysis, probe: requireCurve(analysis, view).probe, positions };
  const rescoring = await client.withProgress(signal, (task) => rescore(analyser, input, task));
  return {
    sentence: describeRescoring(rescoring),
    span: [positions[0], positions[positions.length - 1]],
    change: rescoring.chosen.change,
    randomChanges: rescoring.random.map(({ change }) => change),
  };
};
