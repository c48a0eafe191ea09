import type { ListLabels } from "../../../protocol/files";
import { isNonAnswer, isPositive } from "../../../traces/labels";
import type { RequestHandlerFn } from "../context";

/** With more than this, the field is a score or a comment. */
const MOST_LABELS = 500;

export const listLabels: RequestHandlerFn<typeof ListLabels> = async ({ files }, { uri }) => {
  files.blindGuard.check();
  const { labelCounts, members } = (await files.at(uri).whole()).index;
  const { positive, negative } = members[0].mapping;
  return [...labelCounts.values()]
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_LABELS)
    .map(({ label, count }) => ({
      label,
      count,
      positive: isPositive(label, positive, negative),
      isNonAnswer: isNonAnswer(label),
    }));
};
