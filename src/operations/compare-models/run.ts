import path from "node:path";
import { addBrokenRowsNote, countBrokenRows } from "../../analysis/broken-rows";
import { DifferenceTally } from "../../analysis/predictions/differences";
import { shortModelName } from "../../analysis/wording";
import { formatQuantity } from "../../protocol/wording";
import { stampSource } from "../../sources/source";
import { InputError, UsageError } from "../../store/errors";
import { defineOperation } from "../operation";
import { addDescription } from "../shared/features";
import { openSecondModel, tryTrace } from "../shared/predicting";
import { analyseEach } from "../shared/trace-rows";
import { pickVersus } from "../shared/versus-input";
import { spec } from "./spec";
import { view } from "./view";

export const compareModels = defineOperation(spec, view, async (session, input, task) => {
  const { file, by, top } = input;
  const versus = pickVersus(input);
  if (!versus) throw new UsageError("Name what to compare with: --versus-adapter, or --versus-model.");
  const traces = await session.openTraces(file, input, task);
  await task.claimPage([{ path: file, traces }]);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { lens } = analyser;
  const second = await openSecondModel(analyser, versus, task);
  if (by === "distance" && !second.isSameShape) throw new InputError(`${second.notes[0]} Rank by KL.`);

  const tally = new DifferenceTally(by, top);
  for await (const [trace, analysis] of analyseEach(analyser, traces, task))
    await tryTrace(trace, task, tally.add(trace, analysis, second, task.signal));
  const differences = tally.summarise();
  if (differences.tokens === 0)
    throw new InputError("There is nothing to compare: no trace that was read has a reply, reasoning or a bare text.");
  const leftOut = traces.length - differences.traces;
  const result = {
    ...{ model: shortModelName(lens), versus: second.versus, hook: lens.hook.name, by },
    ...differences,
    features: differences.features.map((feature) => addDescription(lens, feature)),
    notes: [
      ...second.notes,
      ...(leftOut > 0 ? [`Left out: ${formatQuantity(leftOut, "trace")}, unreadable or with no scored token.`] : []),
    ],
    ...stampSource(analyser.source),
  };
  return addBrokenRowsNote(result, [{ name: path.basename(file), brokenRows: countBrokenRows(traces.index) }]);
});
