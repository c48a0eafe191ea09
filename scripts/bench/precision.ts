import type { Analyser, AnalyserOptions } from "../../src/analysis/analyser";
import { FAST_TOLERANCE, relativeError } from "../../src/engine/self-check";
import { quantile, sorted, sum } from "../../src/stats/summary";
import { bareTextTurns } from "../../src/traces/bare-text";
import type { Turn } from "../../src/traces/trace";
import { atMost, type Result } from "./measure";
import { analyseTurns, openAnalyser } from "./reading";

const MOST_SCORE_CHANGE = 0.15;
/** In a score of so few words, the tokens' errors do not average out. */
const MOST_REPLY_WORDS = 8;
const PROMPT_WORDS = 20;

/** `fast` against `exact` on the same texts: at the hook, in the bundled probes' scores, and in the features that fire. */
export async function fastErrors(texts: readonly string[], options: AnalyserOptions): Promise<Result[]> {
  const [exact, fast] = [await openAnalyser(options), await openAnalyser({ ...options, precision: "fast" })];
  if (fast.source.precision !== "fast") throw new Error("The self-check of fast precision fails here.");
  const { errors, changes, firing, kept } = await compare(exact, fast, texts.map(bareTextTurns));
  const short = await compare(exact, fast, texts.map(buildShortChat));
  exact.dispose();
  fast.dispose();
  const percent = (share: number) => `${(100 * share).toFixed(1)} %`;
  const largest = (name: string, values: readonly number[]) =>
    values.length > 0 ? [atMost(name, Math.max(...values), MOST_SCORE_CHANGE, (change) => change.toFixed(3))] : [];
  return [
    atMost("fast's error at the median", quantile(errors, 0.5), FAST_TOLERANCE.median, percent),
    atMost("at the 99th percentile", quantile(errors, 0.99), FAST_TOLERANCE.tail, percent),
    ...largest(`The largest change of ${changes.length} scores`, changes),
    ...largest(`in replies of 1 to ${MOST_REPLY_WORDS} words`, short.changes),
    ...(firing > 0 ? [{ name: "Features that still fire", measured: percent(kept / firing) }] : []),
  ];
}

/** A text's last words are the reply, and those before them the prompt. */
function buildShortChat(text: string, number: number): Turn[] {
  const words = text.split(" ");
  const reply = words.splice(-1 - (number % MOST_REPLY_WORDS));
  return [
    { role: "user", text: words.slice(-PROMPT_WORDS).join(" ") },
    { role: "assistant", text: reply.join(" ") },
  ];
}

async function compare(exact: Analyser, fast: Analyser, traces: readonly (readonly Turn[])[]) {
  const errors: number[] = [];
  const changes: number[] = [];
  let [firing, kept] = [0, 0];
  const others = analyseTurns(fast, traces);
  for await (const analysis of analyseTurns(exact, traces)) {
    const { value: other } = await others.next();
    if (!other) break;
    analysis.rows.forEach(({ activations, featureIndices }, token) => {
      const row = other.rows[token];
      errors.push(relativeError(row.activations, activations));
      firing += featureIndices.length;
      kept += sum([...featureIndices].map((feature) => Number(row.featureIndices.includes(feature))));
    });
    changes.push(
      ...analysis.curves.map(({ score }, probe) => Math.abs((score ?? 0) - (other.curves[probe].score ?? 0))),
    );
  }
  return { errors: sorted(errors), changes, firing, kept };
}
