import type { ListTraces } from "../../../protocol/files";
import type { RequestHandlerFn } from "../context";

export const listTraces: RequestHandlerFn<typeof ListTraces> = async (
  { files, lens, blindReviews },
  { uri, from, count, ...arrangement },
) => {
  files.blindGuard.check();
  const open = await files.list(uri);
  blindReviews.noteListed(open.path);
  const { file, listing } = await open.current();
  return file.borrow(async (index) => {
    lens.followList(file);
    if (open.state !== "opening") listing.cachedScores.catchUp(lens);
    const { numbers, ...notes } = await listing.arrange(arrangement);
    return {
      ...notes,
      state: open.state === "whole" ? listing.state : open.state,
      total: index.length,
      matches: numbers.length,
      scored: listing.countScored(arrangement.probe),
      problems: index.problems.length + index.unlistedErrors,
      hasUnknownLabels: index.hasUnknownLabels,
      traces: await listing.describeRange(numbers, { from, count }, arrangement.probe),
    };
  });
};
