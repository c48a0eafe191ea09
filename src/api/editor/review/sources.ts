/** The sources of disputes, with the probes of the lens in use. */
import path from "node:path";
import { probeDetectors } from "../../../analysis/review/probe-detectors";
import { gatherSources } from "../../../analysis/review/sources";
import type { TraceFile } from "../../../analysis/trace-file";
import type { Sources } from "../../../protocol/disputes";
import type { WithSources } from "../../../protocol/review";
import type { Detector } from "../../../review/detector";
import type { Gathered } from "../../../review/gather";
import { loadTraces } from "../../../session/select-traces";
import { InputError } from "../../../store/errors";
import type { Context } from "../context";
import { withAnalyser } from "../lenses/with-analyser";

/** For a view, which lists a source that cannot be used and goes on with the others. */
export function recallSources(context: Context, asked: WithSources, signal: AbortSignal): Promise<Gathered> {
  return context.files.use(asked.uri, (file) =>
    context.lastSources.recall(file, asked, () => askSources(context, { ...asked, isLenient: true }, signal)),
  );
}

export function askSources(
  context: Context,
  { uri, sources, isLenient }: WithSources & { isLenient?: boolean },
  signal: AbortSignal,
): Promise<Gathered> {
  const { predictions, raters } = sources;
  return context.files.use(uri, (file) => {
    const input = { source: file.source, predictions, raters, isLenient };
    const askProbes = () => askLens(context, file, sources, signal);
    return context.client.withProgress(signal, (task) => gatherSources({ ...input, askProbes }, task));
  });
}

async function askLens(
  context: Context,
  { source, traces }: TraceFile,
  { probes: names, outOfFold }: Sources,
  signal: AbortSignal,
): Promise<Detector[]> {
  if (names.length === 0 && !outOfFold) return [];
  const set = { name: path.basename(source.path), path: source.path, traces: await loadTraces(traces) };
  const { workspaceFolder } = context.lens.options;
  return withAnalyser(context, signal, (analyser, task) => {
    const probes = names.map((wanted) => {
      const probe = analyser.probes.find(({ name }) => name === wanted);
      if (!probe) throw new InputError(`The lens has no probe called "${wanted}". Choose the sources again.`);
      return probe;
    });
    return probeDetectors(analyser, { set, probes, outOfFold, workspaceFolder }, task);
  });
}
