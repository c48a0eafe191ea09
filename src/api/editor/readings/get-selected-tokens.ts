import type { GetSelectedTokens } from "../../../protocol/explain";
import { comparePositions } from "../../../protocol/ranges";
import { range as listUpTo } from "../../../stats/summary";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";
import { tokensIn } from "./token-ranges";

const TOKENS_UP_TO_A_CURSOR = 8;

export const getSelectedTokens: RequestHandlerFn<typeof GetSelectedTokens> = async ({ documents }, { uri, range }) => {
  const { ranges } = await documents.requireReading(uri).until(() => true);
  const positions =
    comparePositions(range.start, range.end) === 0
      ? ranges
          .flatMap((token, position) => (token && comparePositions(token.start, range.end) <= 0 ? position : []))
          .slice(-TOKENS_UP_TO_A_CURSOR)
      : tokensIn(ranges, range);
  if (positions.length === 0) throw new InputError("Select some of the trace's own text first.");
  return listUpTo(positions[positions.length - 1] + 1).slice(positions[0]);
};
