import {
  CompareFeatures,
  FeaturesAt,
  FeaturesIn,
  GetFeatureProfile,
  GetFeatureUsage,
  GetLogitEffects,
  LocatePassage,
  SearchFeatures,
  SearchFeaturesByMeaning,
  SummariseFeatures,
} from "../../../protocol/features";
import { ListFeatures } from "../../../protocol/lsp";
import { request } from "../route";
import { compareFeatures, listFeatures, listFeaturesAt, summariseFeatures } from "./feature-lists";
import { getFeatureProfile, getFeatureUsage, getLogitEffects, locatePassage } from "./feature-page";
import { listFeaturesIn } from "./in-trace";
import { findFeatures, findFeaturesByMeaning } from "./search";

/** Exploring features. */
export const FEATURE_ROUTES = [
  request(CompareFeatures, compareFeatures),
  request(FeaturesAt, listFeaturesAt),
  request(FeaturesIn, listFeaturesIn),
  request(GetFeatureProfile, getFeatureProfile),
  request(GetFeatureUsage, getFeatureUsage),
  request(GetLogitEffects, getLogitEffects),
  request(ListFeatures, listFeatures),
  request(LocatePassage, locatePassage),
  request(SearchFeatures, findFeatures),
  request(SearchFeaturesByMeaning, findFeaturesByMeaning),
  request(SummariseFeatures, summariseFeatures),
];
