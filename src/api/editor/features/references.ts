import type { Location } from "vscode-languageserver-types";
import { hasFeatures } from "../../../analysis/features/trace-peaks";
import type { InDataset } from "../../../protocol/features";
import type { AtPosition } from "../../../protocol/reading";
import { formatQuantity, formatActivation, formatCount } from "../../../protocol/wording";
import { getFeatureActivation } from "../../../readings/rows";
import type { Context, Handler } from "../context";
import { featuresAt } from "./at-token";
import { resolveDatasetUri } from "./dataset";
import { layOutPage, buildRankedPageUri } from "../files/pages";

const MOST_REFERENCES = 50;

/** Where the token's feature fires most, the strongest first: across the dataset, or else in the document itself. */
export const references: Handler<AtPosition & InDataset, Location[] | null> = async (context, params) => {
  const { uri } = params.textDocument;
  const feature = (await featuresAt(context, uri, params.position))?.features.at(0)?.index;
  if (feature === undefined) return null;
  const dataset = resolveDatasetUri(uri, params);
  return dataset === undefined || dataset === uri
    ? inDocument(context, uri, feature)
    : inDataset(context, dataset, feature);
};

function inDataset({ client, features }: Context, dataset: string, feature: number): Promise<Location[]> {
  return features.use(dataset, "all", ({ index, ids, name, path, traceAt }) => {
    const read = index.length - index.missing.length - index.failures.size;
    if (read < index.length) {
      const share = `${formatCount(read)} of the ${formatQuantity(index.length, "trace")} in ${name}`;
      client.showMessage("warning", `The references are from the ${share} that were read.`);
    }
    const hits = index.getHits(feature, MOST_REFERENCES);
    return hits.map(({ trace, turn, span, activation, word }, at) => ({
      uri: buildRankedPageUri(path, ids[trace], at + 1, `${formatActivation(activation)} “${word.trim()}”`),
      range: layOutPage("", traceAt(trace).turns).map.getRange(turn, span),
    }));
  });
}

async function inDocument({ documents }: Context, uri: string, feature: number): Promise<Location[]> {
  const { analysis, ranges } = await documents.requireReading(uri).until(() => false);
  return ranges
    .flatMap((range, position) => {
      const activation = hasFeatures(analysis, position) ? getFeatureActivation(analysis.rows[position], feature) : 0;
      return range && activation > 0 ? { range, activation } : [];
    })
    .sort((a, b) => b.activation - a.activation)
    .slice(0, MOST_REFERENCES)
    .map(({ range }) => ({ uri, range }));
}
