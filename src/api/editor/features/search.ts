import { summariseFeature } from "../../../analysis/features/summary";
import { searchByWord } from "../../../analysis/search/by-word";
import type { SearchFeatures, SearchFeaturesByMeaning } from "../../../protocol/features";
import type { RequestHandlerFn } from "../context";
import { DownloadRefused } from "../lenses/lens-manager";

const MOST_FOUND = 200;

export const findFeatures: RequestHandlerFn<typeof SearchFeatures> = async (context, { query }) => {
  const { lens } = (await context.lens.open()).analyser;
  return searchByWord(lens, query)
    .slice(0, MOST_FOUND)
    .map((index) => summariseFeature(lens, index));
};

export const findFeaturesByMeaning: RequestHandlerFn<typeof SearchFeaturesByMeaning> = async (
  context,
  { query, mayDownload },
) => {
  const { lens } = (await context.lens.open()).analyser;
  const { meaningSearch } = context.session;
  if (!mayDownload && !(await meaningSearch.isReady())) return null;
  try {
    const similar = await context.lens.downloading((host) => meaningSearch.search(lens, query, host));
    return similar.map(({ index }) => summariseFeature(lens, index));
  } catch (error) {
    if (error instanceof DownloadRefused) return null;
    throw error;
  }
};
