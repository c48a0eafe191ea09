import type { ScoreAll } from "../../../protocol/files";
import { keyOfTurns } from "../../../traces/index/entries";
import { lazyTraces } from "../../../traces/trace";
import type { RequestHandlerFn } from "../context";
import { withAnalyser } from "../lenses/with-analyser";

export const scoreAll: RequestHandlerFn<typeof ScoreAll> = (context, { uri }, signal) =>
  context.files.use(uri, ({ index }) =>
    withAnalyser(context, signal, async (analyser, task) => {
      const { scores } = context.files;
      const open = Uint32Array.from(index.ids.keys()).filter((number) => !scores.has(index.getKey(number)));
      const traces = lazyTraces(open.length, (place) => index.trace(open[place]));
      const failures: string[] = [];
      try {
        for await (const outcome of analyser.analyseAll(traces, task)) {
          // A score that comes in after a change of lens is the old lens's.
          task.signal?.throwIfAborted();
          if ("error" in outcome) failures.push(`Trace ${outcome.trace.id}: ${outcome.error.message}`);
          else scores.add(keyOfTurns(outcome.trace.turns), outcome.analysis.scores);
        }
      } finally {
        scores.endBatch();
      }
      await context.features.catchUp(uri);
      return { failures };
    }),
  );
