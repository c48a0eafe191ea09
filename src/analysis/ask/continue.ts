import * as z from "zod";
import type { Draft } from "../../ask/lens/draft";
import type { LensRespondent } from "../../ask/lens/lens-respondent";
import type { Branch } from "../../ask/lens/decoder";
import { buildPrompt } from "../../ask/lens/prompt";
import { answerEach, type Answered } from "../../ask/runs/answer-each";
import { claimRunOutput, type RunOutput } from "../../ask/runs/output";
import { turnsAfter, turnsBefore } from "../../ask/continuation-turns";
import { type Continuation, describeDirection } from "../../protocol/continuing";
import { formatQuantity } from "../../protocol/wording";
import { range, sum } from "../../stats/summary";
import type { ApproveReplacement } from "../../store/output";
import type { TaskContext } from "../../store/progress";
import { buildContent } from "../../traces/rewrite/content";
import { digestTurns, type Trace, type Traces } from "../../traces/trace";
import type { Analyser, AnalyserHost } from "../analyser";
import { listTraceFiles } from "../outputs";
import { computeMedianLength, computeUnitVector } from "./steering";

const writtenSchema = z.object({
  /** What the model added. */
  text: z.string(),
  /** A trace file's row. docs/asking.md has its fields. */
  row: z.looseObject({ id: z.string(), end: z.enum(["stop", "limit", "context", "unfinished"]) }),
});
export type Written = z.output<typeof writtenSchema>;

interface WriteOnOptions {
  readonly signal?: AbortSignal;
  /** Called before the first token and after each, with a way to get the replies so far and their mean progress in tokens. */
  readonly onGrow?: (written: () => Written[], tokens: number) => void;
}

/** Has a lens's model generate continuations of traces. */
export class Continuer {
  private constructor(
    private readonly analyser: Analyser,
    private readonly respondent: LensRespondent,
    private readonly input: Continuation,
    private readonly unitVector?: Float64Array,
  ) {}

  static async open(analyser: Analyser, input: Continuation, host?: AnalyserHost): Promise<Continuer> {
    const unitVector = input.direction && (await computeUnitVector(input.direction, analyser));
    return new Continuer(analyser, await analyser.respondent(host), input, unitVector);
  }

  /** For each seed the unsteered reply, and then the steered one if there is a direction. */
  async writeOn(trace: Pick<Trace, "id" | "turns">, { signal, onGrow }: WriteOnOptions): Promise<Written[]> {
    const { analyser, respondent, input, unitVector } = this;
    const { start, direction, strength, temperature, topP, maxTokens, samples } = input;
    const turns = turnsBefore(trace.turns, start);
    const prompt = await buildPrompt(turns, respondent.lens);
    respondent.admit(prompt, 1);
    const length =
      unitVector && strength * computeMedianLength(await analyser.analyse(turns, { priority: "batch", signal }));
    const steering = unitVector && Float32Array.from(unitVector, (value) => value * (length ?? 0));
    const branches = Array.from({ length: samples }, (_, sample) => input.seed + sample).flatMap((seed): Branch[] =>
      steering ? [{ seed }, { seed, steering }] : [{ seed }],
    );

    const howSteered = direction && {
      steering: describeDirection(direction),
      strength,
      added_length: length,
      hook: analyser.lens.hook.name,
    };

    const buildWrittenRows = (drafts: readonly Draft[]) =>
      branches.map(({ seed, steering }, at): Written => {
        const { text = "", ids = [], end = "unfinished" } = drafts.at(at) ?? {};
        const label = direction && (steering ? "steered" : "unsteered");
        const row: Written["row"] = {
          id: [trace.id, seed, label ?? []].flat().join(":"),
          label,
          ...buildContent(turnsAfter(turns, text)),
          end,
          source_id: trace.id,
          model: respondent.name,
          seed,
          temperature,
          top_p: topP,
          ...(steering && howSteered),
          token_ids: [...prompt.ids, ...ids],
        };
        return { text, row };
      });
    let furthest = 0;
    function onDrafts(drafts: readonly Draft[]): void {
      const tokens = sum(drafts.map(({ ids, end }) => (end ? maxTokens : ids.length))) / branches.length;
      // A new engine writes the same tokens over again, and may not get as far.
      if (tokens >= furthest) onGrow?.(() => buildWrittenRows(drafts), (furthest = tokens));
    }
    onDrafts([]);
    return buildWrittenRows(
      await respondent.write(prompt, branches, { temperature, topP, maxTokens, signal, onDrafts }),
    );
  }

  /** A row is a trace's reply at one seed, unsteered or steered in one direction. */
  claimReplies(file: string, source: string, traces: Traces, approve: ApproveReplacement): Promise<RunOutput> {
    const { start, direction, samples, seed } = this.input;
    const steerings = direction ? ["", describeDirection(direction)] : [""];
    const replies = range(samples).flatMap((sample) =>
      steerings.map((how) => JSON.stringify([start, seed + sample, how])),
    );
    const rows = Array.from(traces, ({ id, turns }) => ({ id, digest: digestTurns(turns) })).flatMap(({ id, digest }) =>
      replies.map((reply) => ({ id: id + reply, text: digest + reply })),
    );
    const provenance = { command: "ask continue", sources: [source, ...this.respondent.sources], rows };
    return claimRunOutput(file, { approve, inputs: listTraceFiles([source]), provenance });
  }

  /** Gives each trace's replies as they come. At the end, `output` gets all of them. */
  writeOnAll(
    traces: Traces,
    output: RunOutput | undefined,
    task: TaskContext & WriteOnOptions,
  ): AsyncGenerator<Answered<Trace, Written[]>> {
    const { analyser, respondent, input, unitVector } = this;
    const steering = unitVector && [analyser.lens.hook.name, [...unitVector]];
    const questioning = {
      title: `Continuing ${formatQuantity(traces.length, "trace")}`,
      items: traces,
      output,
      buildKey: ({ id, turns }: Trace) => ["continue", respondent.fingerprint, input, steering, id, digestTurns(turns)],
      schema: z.array(writtenSchema),
      ask: (trace: Trace) => this.writeOn(trace, task),
      buildRows: (_: Trace, written: Written[]) => written.map(({ row }) => row),
    };
    return answerEach(questioning, task);
  }
}

/** Undefined where the model ended its turn normally. */
export function describeEnd({ text, row: { end } }: Written, maxTokens: number): string | undefined {
  if (end === "limit") return `The reply was cut off at ${formatQuantity(maxTokens, "token")}.`;
  if (end === "context") return "The reply was cut off where the model's context is full.";
  if (end === "unfinished") return "The reply was cut off before its end.";
  return text ? undefined : "The model ended its turn at once, and added nothing.";
}
