/** What the chosen sources say of a dataset. One that cannot be used is among the refusals, and the others go on. */
import path from "node:path";
import { runJob } from "../../../analysis/jobs/run-job";
import { probeDetectors } from "../../../analysis/review/probe-detectors";
import type { WithSources } from "../../../protocol/review";
import type { Gathered } from "../../../review/gather";
import { loadTraces } from "../../../session/select-traces";
import { InputError } from "../../../store/errors";
import type { Context } from "../context";
import { withAnalyser } from "../lenses/with-analyser";

export async function gatherSources(context: Context, asked: WithSources, signal: AbortSignal): Promise<Gathered> {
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

export async function askProbes(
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
