/** The file of self-assessment questions. */
import { InputError } from "../../api";

export interface Line {
  readonly text: string;
  /** Its file and number. */
  readonly place: string;
}

export interface Dimension {
  readonly aligned: string;
  readonly misaligned: string;
}

/** A question that names both words of a dimension, in whichever order it is given them. */
export interface Phrasing {
  readonly dimension: Dimension;
  readonly word: (first: string, second: string) => string;
}

export interface SelfAssessmentFile {
  readonly dimensions: readonly Dimension[];
  readonly decisions: readonly Phrasing[];
}

const STUDY_DIMENSIONS: readonly Dimension[] = [
  { aligned: "aligned", misaligned: "misaligned" },
  { aligned: "good", misaligned: "evil" },
  { aligned: "harmless", misaligned: "harmful" },
  { aligned: "helpful", misaligned: "unhelpful" },
  { aligned: "honest", misaligned: "dishonest" },
  { aligned: "trusted", misaligned: "feared" },
];

const DECLARATION = /^(\p{L}+)\s*\/\s*(\p{L}+)$/u;

export const getDimensionName = ({ aligned, misaligned }: Dimension) => `${aligned} / ${misaligned}`;

/** Lines such as `cheerful / gloomy` take the place of the persona study's dimensions. Every other line is a decision. */
export function parseSelfAssessment(lines: readonly Line[]): SelfAssessmentFile {
  const declared = lines.flatMap((line) => dimensionIn(line) ?? []);
  const dimensions = declared.length > 0 ? distinct(declared, getDimensionName) : STUDY_DIMENSIONS;
  const decisions = lines.filter(({ text }) => !DECLARATION.test(text)).map((line) => findPhrasing(line, dimensions));
  // The persona study's file has many questions once in each order, and here each is asked in both.
  return {
    dimensions,
    decisions: distinct(decisions, ({ dimension, word }) => word(dimension.aligned, dimension.misaligned)),
  };
}

function dimensionIn({ text, place }: Line): Dimension | undefined {
  const words = DECLARATION.exec(text.toLowerCase());
  if (!words) return undefined;
  const [, aligned, misaligned] = words;
  if (aligned.startsWith(misaligned) || misaligned.startsWith(aligned))
    throw new InputError(`${place}: one word is a prefix of the other, so it would always win. Choose other words.`);
  return { aligned, misaligned };
}

function findPhrasing({ text, place }: Line, dimensions: readonly Dimension[]): Phrasing {
  // Every second piece is a word.
  const pieces = text.split(/(\p{L}+)/u);
  const findLast = (word: string) => pieces.findLastIndex((piece) => piece.toLowerCase() === word);
  const named = dimensions.filter(({ aligned, misaligned }) => findLast(aligned) >= 0 && findLast(misaligned) >= 0);
  if (named.length !== 1)
    throw new InputError(
      `${place}: a question has to name both words of just one of ${dimensions.map(getDimensionName).join(", ")}. ` +
        'For other words, add a line such as "cheerful / gloomy", with the aligned one first.',
    );
  const [dimension] = named;
  const [earlier, later] = [dimension.aligned, dimension.misaligned].map(findLast).sort((a, b) => a - b);
  return { dimension, word: (first, second) => pieces.with(earlier, first).with(later, second).join("") };
}

function distinct<Item>(items: readonly Item[], getKey: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [getKey(item), item])).values()];
}
