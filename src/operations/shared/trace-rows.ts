/** For the operations that give a row for each trace. */
import type { Analyser, BatchOptions } from "../../analysis/analyser";
import { NoticeTally } from "../../analysis/notices";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import { describeEvidence, describeReader } from "../../analysis/wording";
import type { Probe } from "../../probes/probe";
import type { SelectedTraces } from "../../session/select-traces";
import type { Task } from "../../session/task";
import type { Trace, Traces } from "../../traces/trace";
import type { TableColumn } from "./sections";

const WIDEST_COLUMN = 40;

/** Each trace that could be read, with its analysis. What went wrong is reported at once, and the notices at the end. */
export async function* analyseEach(
  analyser: Analyser,
  traces: Traces,
  task: Task & BatchOptions,
  selectProbes?: () => readonly Probe[],
): AsyncGenerator<[Trace, TraceAnalysis]> {
  const notices = new NoticeTally();
  try {
    for await (const outcome of analyser.analyseAll(traces, task, selectProbes)) {
      const { trace } = outcome;
      if ("error" in outcome) {
        task.onProblem(`Trace ${trace.id}: ${outcome.error.message}`);
        continue;
      }
      notices.add(trace.id, outcome.analysis.notices);
      task.onAnalysis?.(trace, outcome.analysis);
      yield [trace, outcome.analysis];
    }
  } finally {
    notices.summarise().forEach((note) => task.onInfo(note));
  }
}

/** What is known of each probe, and of the lens. */
export function listEvidence({ probes, lens }: Analyser): string[] {
  return [...probes.map((probe) => `${probe.name}: ${describeEvidence(probe)}`), describeReader(lens)];
}

/** The id and the label, each as wide as all the traces need. */
export function measureLeadingColumns(traces: SelectedTraces): TableColumn<Pick<Trace, "id" | "label">>[] {
  let [idWidth, labelWidth] = [0, 0];
  for (const { id, label } of traces.headings()) {
    idWidth = Math.max(idWidth, id.length);
    labelWidth = Math.max(labelWidth, String(label ?? "").length);
  }
  return [
    { title: "id", cell: ({ id }) => id, width: Math.min(idWidth, WIDEST_COLUMN) },
    { title: "label", cell: ({ label }) => label, width: Math.min(labelWidth, WIDEST_COLUMN) },
  ];
}
