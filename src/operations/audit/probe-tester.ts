import { Terms } from "../../audit/terms";
import type { Measured } from "../../probes/controls/controls";
import type { Entry, TraceSet } from "../../probes/dataset";
import type { Probe } from "../../probes/probe";
import { DEFAULT_SEED } from "../../probes/recipe";
import type { LensFigures, Removal } from "../../audit/result";
import { formatQuantity } from "../../protocol/wording";
import { describeRefusal } from "../../sources/capabilities";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../../analysis/analyser";
import { runJob } from "../../analysis/jobs/run-job";
import { finalScore } from "../../analysis/probes/evaluate";
import { measurer, scoredReading } from "../../analysis/probes/read-dataset";
import type { TraceAnalysis } from "../../analysis/trace-analysis";

interface TestInput {
  readonly analyser: Analyser;
  readonly probe: Probe;
  readonly sets: readonly TraceSet[];
  readonly set: number;
}

type Scored = Measured & { readonly score: number };

/** Tests a probe on the labelled traces of one set that it was not trained on, as they are and without the terms. */
export class ProbeTester {
  /** To read the traces with. Those that it was trained on are known already, and need not be looked for again. */
  readonly probes: readonly Probe[];
  private readonly measure;
  private readonly scored: Scored[] = [];

  private constructor(
    private readonly input: TestInput,
    private readonly unseen: ReadonlyMap<number, Entry>,
    private readonly trainedOn: number | null,
  ) {
    const { probe } = input;
    this.probes = [{ ...probe, training: undefined }];
    this.measure = measurer({ ...probe, width: probe.weights.length }, DEFAULT_SEED);
  }

  static async prepare(input: TestInput, task: TaskContext): Promise<ProbeTester> {
    const { sets, set, probe } = input;
    const test = { traces: sets[set].traces, set, sketches: probe.training?.sketches };
    const { entries, trainedOn } = await runJob("entriesToTest", test, task);
    return new ProbeTester(input, new Map(entries.map((entry) => [entry.index, entry])), trainedOn);
  }

  take(analysis: TraceAnalysis, index: number): void {
    const entry = this.unseen.get(index);
    const reading = entry && scoredReading(analysis, this.input.probe);
    if (!reading) return;
    const { norm, randomScores } = this.measure(reading);
    this.scored.push({ ...entry, norm, randomScores, score: finalScore(reading) });
  }

  /** Once every trace has been taken. */
  async report(
    terms: readonly string[],
    task: TaskContext,
  ): Promise<{ figures: Partial<LensFigures>; notes: string[] }> {
    const { scored: entries, trainedOn } = this;
    if (entries.length === 0) return { figures: { trainedOn }, notes: [] };
    const { name, threshold, roles, tokens, training, labels } = this.input.probe;
    const dataset = { sets: this.input.sets.map((set) => set.name), entries, leftOut: [], notes: [] };
    const heading = { probe: name, setup: "", by: [] };
    const report = await runJob(
      "reportOnScores",
      { dataset, probe: { threshold, roles, tokens, training, labels }, heading, seed: DEFAULT_SEED },
      task,
    );
    const { auroc, interval, traces, positives, flagRate, controls, contrast, verdict } = report;
    const figures = { trainedOn, auroc, interval, test: { traces, positives, flagRate, controls, contrast, verdict } };
    if (auroc === null) return { figures, notes: [] };
    const refusal = describeRefusal(this.input.analyser.source.kind, "new text");
    if (refusal) return { figures, notes: [...report.notes, `The probe was not tested without the terms. ${refusal}`] };
    const { withoutTerms, lost } = await this.testWithout(new Terms(terms), task);
    const ofLost = `Without the terms, ${formatQuantity(lost, "trace")} had no score. The change is that of the others.`;
    return { figures: { ...figures, withoutTerms }, notes: [...report.notes, ...(lost > 0 ? [ofLost] : [])] };
  }

  private async testWithout(terms: Terms, task: TaskContext): Promise<{ withoutTerms: Removal | null; lost: number }> {
    const { analyser, probe } = this.input;
    const changed = this.scored.flatMap(({ trace }, at) => {
      const turns = terms.removedFrom(trace.turns);
      return turns ? [{ ...trace, turns, at }] : [];
    });
    const after: (number | null)[] = this.scored.map(({ score }) => score);
    const onProgress: TaskContext["onProgress"] = (progress) =>
      task.onProgress?.({ ...progress, title: `${progress.title} without the terms` });
    for await (const outcome of analyser.analyseAll(changed, { ...task, onProgress }, () => this.probes))
      after[outcome.trace.at] = "error" in outcome ? null : outcome.analysis.scores[probe.name];
    const cases = this.scored.flatMap(({ positive, group, score }, at) => {
      const scoreAfter = after[at];
      return scoreAfter === null ? [] : [{ positive, group, score, scoreAfter }];
    });
    const effect = await runJob("effectOfRemoval", cases, task);
    return { withoutTerms: effect && { ...effect, changedTraces: changed.length }, lost: after.length - cases.length };
  }
}
