import type { Location } from "vscode-languageserver-types";
import { URI } from "vscode-uri";
import { featureAddress, type InDataset } from "../../../protocol/features";
import type { AtPosition } from "../../../protocol/reading";
import type { Handler } from "../context";
import { featuresAt } from "./at-token";
import { resolveDatasetUri } from "./dataset";

const START = { line: 0, character: 0 };

/** The page of the token's feature. */
export const definition: Handler<AtPosition & InDataset, Location | null> = async (context, params) => {
  const { uri } = params.textDocument;
  const feature = (await featuresAt(context, uri, params.position))?.features.at(0);
  if (!feature) return null;
  const page = URI.from(featureAddress(feature.index, resolveDatasetUri(uri, params)));
  return { uri: page.toString(), range: { start: START, end: START } };
};
