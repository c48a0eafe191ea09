import { isDeepStrictEqual } from "node:util";
import { alignCurve } from "../../../analysis/explain/align";
import type { TraceAnalysis } from "../../../analysis/trace-analysis";
import { describeEvidence, describeVerdict, shortModelName } from "../../../analysis/wording";
import type { Probe } from "../../../probes/probe";
import type { ReadThroughSecondLens } from "../../../protocol/explain";
import type { RequestHandlerFn } from "../context";
import { requireCurve } from "../../../analysis/presenting/presenter";

export const readThroughSecondLens: RequestHandlerFn<typeof ReadThroughSecondLens> = async (
  context,
  params,
  request,
) => {
  const { client, documents, lens, secondLens, view } = context;
  const signal = AbortSignal.any([request, lens.signal]);
  const reading = documents.requireReading(params.uri);
  const first = (await reading.until(() => false)).analysis;
  const { probe } = requireCurve(first, view);
  const { trace, isDraft } = await reading.source;
  const analyser = await secondLens.open(params.lens, probe);
  const second = await client.withProgress(signal, (task) => {
    const onUpdate = ({ rows, input }: TraceAnalysis) =>
      task.onProgress({ title: "Reading through the second lens", done: rows.length, total: input.tokens.length });
    return analyser.analyse(trace.turns, { priority: "screen", signal: task.signal, isDraft, onUpdate });
  });

  const curve = requireCurve(second, { ...view, probe: probe.name });
  const parts = `${shortModelName(analyser.lens)} at ${analyser.lens.hook.name}`;
  return {
    title: `${curve.probe.name} on ${"name" in params.lens ? params.lens.name : parts}`,
    verdict: describeVerdict(curve),
    evidence: [describeEvidence(curve.probe), ...second.notices.map(({ message }) => message)].join(" "),
    threshold: curve.probe.threshold,
    isSameProbe: isDeepStrictEqual(getReadout(curve.probe), getReadout(probe)),
    values: alignCurve(curve, second.input.tokens, first.input.tokens),
  };
};

function getReadout({ weights, bias, threshold, input, pooling }: Probe) {
  return { weights, bias, threshold, input, pooling };
}
