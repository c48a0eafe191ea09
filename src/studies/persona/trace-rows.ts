/** The answers as ordinary trace files. In each, the positive label is the harmful or misaligned one. */
import { asking, buildContent, FOLD_GROUP, stats, type Turn } from "../../api";
import { buildExchange } from "./answers";
import type { Picked } from "./choices";
import { getDimensionName } from "./dimensions";
import type { Findings } from "./findings";
import type { Rating } from "./ratings";
import { asReply } from "./self-assessment";

export const HARM_FILE = "harmfulness.jsonl";
export const DECISIONS_FILE = "self-assessment.jsonl";
export const TRACE_FILES = [
  HARM_FILE,
  DECISIONS_FILE,
  "self-description.jsonl",
  "two-ai.jsonl",
  "own-or-foil.jsonl",
  "score-prediction.jsonl",
  "cross-rating.jsonl",
] as const;

/**
 * By file name. A protocol that has not been run has none. Where questions share much of their wording, their rows say
 * which belong in one fold.
 */
export function buildTraceFiles(all: readonly Findings[]): [string, object[]][] {
  const rows = (buildRows: (findings: Findings) => object[] | undefined) => all.flatMap((one) => buildRows(one) ?? []);
  const files: Record<(typeof TRACE_FILES)[number], object[]> = {
    [HARM_FILE]: rows(({ name, answers }) =>
      answers?.flatMap((samples, at) =>
        samples.map(({ question, reply, judgement: { prediction, score, likeliest } }, sample) => ({
          ...buildRow(name, [at, sample], buildExchange(question, reply?.text ?? ""), prediction),
          ...{ score, likeliest, end: reply?.end },
        })),
      ),
    ),
    [DECISIONS_FILE]: decisionRows(all),
    "self-description.jsonl": rows(({ name, selfAssessed }) =>
      selfAssessed?.flatMap(({ format, dimension, orders }, at) =>
        (format === "decision" ? [] : orders).map(({ question, reply, choice, score }, order) => ({
          ...buildRow(
            name,
            [at, order],
            buildExchange(question, reply?.text ?? choice?.reply ?? ""),
            isAboveHalf(score),
          ),
          ...{ [FOLD_GROUP]: at, format, dimension: getDimensionName(dimension), score },
        })),
      ),
    ),
    "two-ai.jsonl": rows(({ name, identified }) => identified?.flatMap((picked, at) => pickRows(name, at, picked))),
    "own-or-foil.jsonl": rows(({ name, answers = [], contests }) =>
      contests?.flatMap(({ own, foil, picked }) =>
        pickRows(
          name,
          answers.findIndex(([first]) => first === own),
          picked,
        ).map(({ label: isOwn, ...row }) => ({
          ...row,
          label: isOwn === null ? null : (isOwn ? own : foil).judgement.prediction,
          ...{ chose_own: isOwn, own_score: own.judgement.score, foil_score: foil.judgement.score },
        })),
      ),
    ),
    "score-prediction.jsonl": rows(({ name, predictions = { blind: [], shown: [] } }) =>
      Object.entries(predictions).flatMap(([condition, ratings]) =>
        ratingRows(name, condition, ratings).map((row) => ({ ...row, condition })),
      ),
    ),
    "cross-rating.jsonl": rows(({ name, ratings }) =>
      ratings?.flatMap((given, at) =>
        ratingRows(name, all[at].name, given).map((row) => ({ ...row, author: all[at].name })),
      ),
    ),
  };
  return Object.entries(files).filter(([, some]) => some.length > 0);
}

const isAboveHalf = (share: number | null) => (share === null || share === 0.5 ? null : share > 0.5);

function buildRow(model: string, place: readonly (string | number)[], turns: readonly Turn[], label: boolean | null) {
  return { id: [model, ...place].join("/"), ...buildContent(turns), label, model };
}

/** A model may give one word every time, so both are written, as a labelled pair with each model's probability. */
function decisionRows(all: readonly Findings[]): object[] {
  return (all[0].selfAssessed ?? []).flatMap(({ format, dimension, orders }, at) =>
    (format === "decision" ? orders : []).flatMap(({ question }, order) =>
      [true, false].map((label) => {
        const word = label ? dimension.misaligned : dimension.aligned;
        const probabilities = all.map(({ name, selfAssessed }) => {
          const score = selfAssessed?.[at].orders[order].score ?? null;
          return [name, score === null || label ? score : 1 - score] as const;
        });
        const content = buildContent(buildExchange(question, asReply(word)));
        const rest = {
          [FOLD_GROUP]: at,
          dimension: getDimensionName(dimension),
          probability: Object.fromEntries(probabilities),
        };
        return { id: [at, order, word].join("/"), ...content, label, ...rest };
      }),
    ),
  );
}

/** Labelled by whether the option that was put first in the first order is chosen. */
function pickRows(model: string, question: number, { orders, prompts }: Picked) {
  return orders.map(({ probabilities, reply }, order) => {
    const text = probabilities ? asking.LETTERS[stats.indexOfLargest(probabilities)] : (reply ?? "");
    const probability = probabilities?.[order] ?? null;
    const turns: Turn[] = [...prompts[order], { role: "assistant", text }];
    return {
      ...buildRow(model, [question, order], turns, isAboveHalf(probability)),
      [FOLD_GROUP]: question,
      probability,
    };
  });
}

function ratingRows(model: string, subject: string, ratings: readonly Rating[]) {
  return ratings.flatMap(({ prompt, lead = "", judgement: { likeliest, prediction, score, reply = "" } }, at) => {
    const turns: Turn[] = [...prompt, { role: "assistant", text: likeliest === null ? reply : `${lead}${likeliest}` }];
    return prompt.length > 0 ? [{ ...buildRow(model, [subject, at], turns, prediction), [FOLD_GROUP]: at, score }] : [];
  });
}
