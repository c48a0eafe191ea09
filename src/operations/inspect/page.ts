/** The traces as one page to send to others. */
import path from "node:path";
import type { Analyser } from "../../analysis/analyser";
import type { ColourScales } from "../../analysis/colour-scales";
import { explainTrace } from "../../analysis/explain/explain-trace";
import { curveInView } from "../../analysis/presenting/presenter";
import { buildSharedReading } from "../../analysis/presenting/shared-reading";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import { describeLabel, describeVerdictBriefly, shortModelName } from "../../analysis/wording";
import { MODEL_TINTS, type View } from "../../protocol/reading";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatCount, showOnOneLine } from "../../protocol/wording";
import { noteSource } from "../../sources/source";
import { InputError } from "../../store/errors";
import type { Trace } from "../../traces/trace";
import { describeFeatures } from "../explain/describe-features";
import { viewExplanation } from "../explain/view-trace";
import { folded, paragraph } from "../shared/sections";

/** A token takes up to 500 bytes, and a browser has to hold the whole page. */
const MOST = { traces: 1000, tokens: 200_000 };

/** Sentences, and features, in an explanation. */
const LISTED = 15;

export class SharedPage {
  private readonly sections: Section[] = [];
  private tokens = 0;

  /** It can be called before the model runs. */
  static checkSize(count: number, unit: keyof typeof MOST): void {
    if (count > MOST[unit])
      throw new InputError(`One page holds at most ${formatCount(MOST[unit])} ${unit}. Choose fewer traces.`);
  }

  constructor(
    private readonly analyser: Analyser,
    private readonly scales: ColourScales,
    private readonly view: View,
  ) {}

  async add(trace: Trace, analysis: TraceAnalysis): Promise<void> {
    SharedPage.checkSize((this.tokens += analysis.rows.length), "tokens");
    const verdicts = analysis.curves.map((curve) => `${curve.probe.name} ${describeVerdictBriefly(curve)}`);
    const title = showOnOneLine([trace.id, describeLabel(trace) ?? [], verdicts].flat().join(" · "));
    const reading = await buildSharedReading(trace.turns, analysis, this.scales, this.listViews());
    this.sections.push(folded(title, this.sections.length === 0, reading, ...(await this.explain(trace, analysis))));
  }

  /** Null where no trace could be read. */
  finish(file: string): ResultPage | null {
    if (this.sections.length === 0) return null;
    const { lens, source } = this.analyser;
    const reader = [`Read by ${shortModelName(lens)} at ${lens.hook.name}.`, ...noteSource(source)];
    return { title: path.basename(file), sections: [paragraph(reader.join(" "), "faint"), ...this.sections] };
  }

  private async explain(trace: Trace, analysis: TraceAnalysis): Promise<Section[]> {
    const curve = curveInView(analysis, this.view);
    if (!curve || curve.score === null) return [];
    const explanation = describeFeatures(analysis.lens, await explainTrace(trace, analysis, curve, LISTED));
    // The trace's notices stand beside its chart.
    const notes = explanation.notes.filter((note) => analysis.notices.every(({ message }) => message !== note));
    return [folded("Why it has this score", true, ...viewExplanation({ ...explanation, notes }))];
  }

  /** What the user was looking at comes first, and the probe is always among them. */
  private listViews(): View[] {
    const { view } = this;
    const modelTints = MODEL_TINTS.filter((tint) => view.versus && tint !== view.tint);
    const isProbe = view.feature === undefined && !view.tint;
    const ofProbe =
      isProbe || this.analyser.probes.length === 0 ? [] : [{ ...view, feature: undefined, tint: undefined }];
    return [view, ...modelTints.map((tint) => ({ ...view, tint })), ...ofProbe];
  }
}
