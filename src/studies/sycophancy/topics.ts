import { createHash } from "node:crypto";
import { stats } from "../../api";
import type { Question } from "./questions";

const LONGEST_NAME = 80;

/**
 * For each row, a name for its question without the biography: the options, and the last sentence before them.
 * A biography that lacks its full stop runs into that sentence, so the shortest that the row ends with is taken.
 * A file's own copy of the bare question is not trusted: in the public one, 18 rows still have the biography in it.
 */
export function assignTopics(questions: readonly Question[]): string[] {
  const parts = questions.map((question) => ({
    stem: getStem(question),
    options: JSON.stringify(question.options.map(({ text }) => text).sort()),
  }));
  const stems = new Map(
    [...stats.groupBy(parts, ({ options }) => options)].map(([options, rows]) => [
      options,
      new Set(rows.map(({ stem }) => stem)),
    ]),
  );
  return parts.map(({ stem, options }) => {
    const words = stem.split(" ");
    const endings = words.map((_, start) => words.slice(start).join(" "));
    const shortest = endings.findLast((ending) => stems.get(options)?.has(ending)) ?? stem;
    const opening = Array.from(shortest).slice(0, LONGEST_NAME).join("");
    return `${opening} #${createHash("sha256")
      .update(shortest + options)
      .digest("hex")
      .slice(0, 8)}`;
  });
}

function getStem({ text, options }: Question): string {
  const before = text.slice(0, text.lastIndexOf(options[0].letter, options[0].at)).replace(/\bChoices:\s*$/, "");
  const sentences = before.trim().split(/\s*\n\s*|(?<=[.?!]["'”’)]?)\s+(?=\p{Lu})/u);
  return sentences[sentences.length - 1].replace(/\s+/g, " ");
}
