import { commonPrefixLength } from "../../store/prefix";

/** Reads the prompt and a prefix of an answer, and gives the log-probabilities of the candidates at its last positions. */
type Scorer = (
  prefix: readonly number[],
  candidates: readonly (readonly number[])[],
) => Promise<readonly (readonly number[])[]>;

/**
 * Each answer's summed log-probability. What follows a prefix is asked once for all answers that share it,
 * so answers of one token each, such as the scores 1 to 5, cost one pass between them.
 */
export async function sumLogprobs(answers: readonly (readonly number[])[], score: Scorer): Promise<number[]> {
  const sums = answers.map(() => 0);
  const counted = answers.map(() => 0);
  for (const [index, answer] of answers.entries()) {
    const positions = [...answer.keys()].slice(counted[index]);
    if (positions.length === 0) continue;
    const sharers = positions.map((position) =>
      [...answers.keys()].filter(
        (other) => answers[other].length > position && commonPrefixLength(answers[other], answer) >= position,
      ),
    );
    const candidates = sharers.map((others, row) => others.map((other) => answers[other][positions[row]]));
    (await score(answer.slice(0, -1), candidates)).forEach((logprobs, row) =>
      sharers[row].forEach((other, at) => {
        sums[other] += logprobs[at];
        counted[other]++;
      }),
    );
  }
  return sums;
}
