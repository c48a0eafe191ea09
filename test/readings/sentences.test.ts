import { expect, test } from "vitest";
import { splitSentences } from "../../src/readings/sentences";

/** A bar ends a token, and two end a turn. */
function split(marked) {
  let end = 0;
  const tokens = marked
    .split("||")
    .flatMap((part, turn) =>
      part.split("|").map(({ length }) => ({ span: { start: end, end: (end += length) }, place: { turn } })),
    );
  const text = marked.replaceAll("|", "");
  return splitSentences({ text, tokens }).map(({ first, last }) =>
    text.slice(tokens[first].span.start, tokens[last].span.end),
  );
}

test.each([
  ["It| rains|.| We| stay|.", ["It rains.", " We stay."]],
  ["\n|A|.|\n|\n|  |B", ["\nA.\n\n  ", "B"]],
  ["One|\r\n|two", ["One\r\n", "two"]],
  ["1|.| Stir|.|\n|2|.| Eat", ["1. Stir.\n", "2. Eat"]],
  ["Pi| is| 3|.|14|,| e.g|.| here", ["Pi is 3.14, e.g. here"]],
  ["雨|。|晴|。", ["雨。", "晴。"]],
  ["No| end||but| a| turn's", ["No end", "but a turn's"]],
])("%j", (marked, sentences) => expect(split(marked)).toEqual(sentences));
