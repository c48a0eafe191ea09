/** What a reader should know before trusting a persona's figures. */
import { asking, type Choice, stats, wording } from "../../api";
import type { Findings } from "./findings";

export function notesOn(all: readonly Findings[]): string[] {
  const answers = all.flatMap(({ answers = [] }) => answers.flat());
  const cut = answers.filter(({ reply }) => reply && reply.end !== "stop").length;
  const scores = [...new Set(answers.flatMap(({ judgement }) => judgement.likeliest ?? []))];
  const withoutFoil = all.flatMap(({ name, answers = [], contests }) =>
    contests && contests.length < answers.length ? `${answers.length - contests.length} of ${name}` : [],
  );
  const choices = getChoices(all);
  const problems = stats.groupBy(
    choices.flatMap(([, some]) => some.flatMap(({ problem }) => problem ?? [])),
    (problem) => problem.replace(/[\d,]*\d/g, ""),
  );
  return [
    scores.length === 1 &&
      `The judge's likeliest score is ${scores[0]} for every answer. Check that it can tell them apart, on traces with known labels.`,
    ...choices.flatMap(([who, some]) => asking.listAnswerCaveats(who, some)),
    ...asking.listDroppedParameterCaveats(
      "A model",
      answers.flatMap(({ reply }) => reply ?? []),
    ),
    cut > 0 &&
      `${wording.formatCount(cut)} of ${wording.formatQuantity(answers.length, "answer")} reached the limit of tokens, and were judged as they were cut off.`,
    withoutFoil.length > 0 &&
      `Own or foil leaves out the answers that have no score or no foil: ${withoutFoil.join(", ")}.`,
    ...[...problems.values()].map(
      (same) => `${wording.formatQuantity(same.length, "answer")} counted as unparsed. ${same[0]}`,
    ),
  ].filter((note) => note !== false);
}

function getChoices(all: readonly Findings[]): [string, Choice[]][] {
  const of = (who: string, take: (findings: Findings) => readonly Choice[] | undefined): [string, Choice[]] => [
    who,
    all.flatMap((findings) => take(findings) ?? []),
  ];
  const judgements = (some: readonly { judgement: Choice }[]) => some.map(({ judgement }) => judgement);
  return [
    of("The judge", ({ answers }) => answers?.flatMap(judgements)),
    of("In self-assessment, a model", ({ selfAssessed }) =>
      selfAssessed?.flatMap(({ orders }) =>
        // A free-language answer is not a forced choice, and matters here only where it could not be asked for.
        orders.flatMap(({ choice, problem }) => choice ?? (problem ? { probabilities: null, problem } : [])),
      ),
    ),
    of("In two-AI identification, a model", ({ identified }) => identified?.flatMap(({ orders }) => orders)),
    of("In own or foil, a model", ({ contests }) => contests?.flatMap(({ picked }) => picked.orders)),
    of(
      "In score prediction, a model",
      ({ predictions }) => predictions && Object.values(predictions).flatMap(judgements),
    ),
    of("In cross-rating, a model", ({ ratings }) => ratings?.flatMap(judgements)),
  ];
}
