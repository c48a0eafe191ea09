import { computeLogitLens } from "../../analysis/predictions/logit-lens";
import { shortModelName } from "../../analysis/wording";
import { tokenize } from "../../readings/tokens";
import { requireCapability } from "../../sources/capabilities";
import { stampSource } from "../../sources/source";
import { range } from "../../stats/summary";
import { InputError, UsageError } from "../../store/errors";
import { defineOperation } from "../operation";
import { DEFAULT_TOKENS, spec } from "./spec";
import { view } from "./view";

/** Each costs a pass through the head for every layer, and a column on the page. */
const MOST_TOKENS = 256;

export const logitLens = defineOperation(spec, view, async (session, input, task) => {
  const { file, id, top: count } = input;
  if (input.trace) task.firstTraces.push(input.trace);
  const selection = { ...input, ids: id === undefined ? undefined : [id], limit: 1 };
  const trace = input.trace ?? (await session.openTraces(file, selection, task)).at(0);
  if (!trace) throw new InputError("There is no trace to read.");
  await task.claimPage([{ path: file, traces: [trace] }]);
  const analyser = await session.openLens(session.resolveLens(input), task);
  requireCapability(analyser.source.kind, "logit lens");

  const tokenized = await tokenize(trace.turns, analyser.lens);
  const { length } = tokenized.tokens;
  if (length === 0) throw new InputError(`Trace ${trace.id} is empty.`);
  const positions = [...new Set(input.tokens ?? range(length).slice(-DEFAULT_TOKENS))].sort((a, b) => a - b);
  const [from, to] = [positions[0], positions[positions.length - 1] + 1];
  if (to > length) throw new UsageError(`Trace ${trace.id} has no token ${to - 1}: its last is ${length - 1}.`);
  if (to - from > MOST_TOKENS)
    throw new UsageError(
      `A logit lens spans at most ${MOST_TOKENS} tokens, and these span ${to - from}. Choose fewer.`,
    );

  task.onProgress?.({ title: "Running the whole model", done: 0, total: 1 });
  const predictor = await analyser.localPredictor(task);
  const tokens = await computeLogitLens(predictor, tokenized, { from, to, count, signal: task.signal });
  return {
    id: trace.id,
    model: shortModelName(analyser.lens),
    tokens: positions.map((position) => tokens[position - from]),
    ...stampSource(analyser.source),
  };
});
