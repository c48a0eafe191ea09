/** What the chosen sources say of a dataset. One that cannot be used is among the refusals, and the others go on. */
import path from "node:path";
import { runJob } from "../../../analysis/jobs/run-job";
import { probeDetectors } from "../../../analysis/review/probe-detectors";
import type { TraceFile } from "../../../analysis/trace-file";
import type { WithSources } from "../../../protocol/review";
import type { Gathered } from "../../../review/gather";
import { loadTraces } from "../../../session/select-traces";
import { InputError } from "../../../store/errors";
import type { Context } from "../context";
import { withAnalyser } from "../lenses/with-analyser";

/** What the sources said last. A decision redraws every view, and must not fit a probe again for each. */
export class LastSources {
  private last?: { readonly key: string; readonly file: TraceFile; readonly gathered: Gathered };

  async recall(
    file: TraceFile,
    { sources, mayReuse }: WithSources,
    gather: () => Promise<Gathered>,
  ): Promise<Gathered> {
    const key = JSON.stringify([sources, file.index.length]);
    if (mayReuse && this.last?.file === file && this.last.key === key) return this.last.gathered;
    const gathered = await gather();
    this.last = { key, file, gathered };
    return gathered;
  }
}

export function gatherSources(context: Context, asked: WithSources, signal: AbortSignal): Promise<Gathered> {
  return context.files.use(asked.uri, (file) =>
    context.lastSources.recall(file, asked, () => gatherAnew(context, asked, signal)),
  );
}

async function gatherAnew(context: Context, asked: WithSources, signal: AbortSignal): Promise<Gathered> {
  const { predictions, raters } = asked.sources;
  const gathered = await context.files.use(asked.uri, ({ source }) =>
    context.client.withProgress(signal, (task) => runJob("gather", { source, predictions, raters }, task)),
  );
  const { detectors, refusals } = await askProbes(context, asked, signal);
  return {
    ...gathered,
    detectors: [...gathered.detectors, ...detectors],
    refusals: [...gathered.refusals, ...refusals],
  };
}

async function askProbes(
  context: Context,
  { uri, sources: { probes: names, outOfFold } }: WithSources,
  signal: AbortSignal,
): Promise<Pick<Gathered, "detectors" | "refusals">> {
  if (names.length === 0 && !outOfFold) return { detectors: [], refusals: [] };
  const set = await context.files.use(uri, async ({ source, traces }) => ({
    name: path.basename(source.path),
    path: source.path,
    traces: await loadTraces(traces),
  }));
  const { workspaceFolder } = context.lens.options;
  try {
    const detectors = await withAnalyser(context, signal, (analyser, task) => {
      const probes = names.map((wanted) => {
        const probe = analyser.probes.find(({ name }) => name === wanted);
        if (!probe) throw new InputError(`The lens has no probe called "${wanted}". Choose the sources again.`);
        return probe;
      });
      return probeDetectors(analyser, { set, probes, outOfFold, workspaceFolder }, task);
    });
    return { detectors, refusals: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { detectors: [], refusals: [error.message] };
  }
}
