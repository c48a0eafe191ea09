/** The sections of the Features view, each of which fetches its own rows. */
import path from "node:path";
import { type Range, type TextDocument, Uri } from "vscode";
import {
  CompareFeatures,
  type FeatureOrder,
  FeaturesIn,
  type ListedFeature,
  SummariseFeatures,
} from "../../protocol/features";
import type { Server } from "../client/server";
import { type Origin, remark, type Row, type Section } from "./items";
import type { FileRanking } from "./ranking";

const getName = (uri: string) => path.basename(Uri.parse(uri).path);

export function chosenSection(server: Server, indices: readonly number[]): Section {
  const features = indices.map((index) => ({ index }));
  const children = () => fetchSectionRows(server, "chosen", features, { documents: [] });
  return { kind: "section", id: "chosen", label: "Chosen", description: String(indices.length), children };
}

interface TraceListing {
  readonly document: TextDocument;
  readonly selection?: Range;
  readonly order: FeatureOrder;
  /** The file whose traces show what is usual. */
  readonly dataset?: string;
}

export function traceSection(server: Server, { document, selection, order, dataset }: TraceListing): Section {
  const { client } = server;
  const [uri, range] = [document.uri.toString(), selection && client.code2ProtocolConverter.asRange(selection)];
  async function children(): Promise<Row[]> {
    const { rankedBy, features, words } = await client.sendRequest(FeaturesIn, { uri, range, order, dataset });
    const wordSection: Section = {
      kind: "section",
      id: "words",
      label: "Word features",
      description: String(words.length),
      tooltip: "Each of these merely restates the token that it fires on.",
      isFolded: true,
      children: () => fetchSectionRows(server, "words", words, { documents: [uri] }),
    };
    return [
      remark(`By ${rankedBy}`, "list-ordered", "tracescope.chooseFeatureOrder"),
      ...(await fetchSectionRows(server, "trace", features, { documents: [uri] })),
      ...(words.length > 0 ? [wordSection] : []),
    ];
  }
  const label = selection ? "In the selection" : "In this trace";
  return { kind: "section", id: "trace", label, description: getName(uri), children };
}

export function comparisonSection(server: Server, other: string, document?: TextDocument): Section {
  async function children(): Promise<Row[]> {
    const uri = document?.uri.toString();
    if (uri === undefined || uri === other) return [remark("Open another trace to compare it with this one.")];
    const sides = await server.client.sendRequest(CompareFeatures, { uri, other });
    return (["here", "there"] as const).map((side) => ({
      kind: "section",
      id: side,
      label: `Stronger in ${getName(side === "here" ? uri : other)}`,
      children: () => fetchSectionRows(server, side, sides[side], { documents: [uri, other] }),
    }));
  }
  const tooltip = "The features whose peaks differ most. A longer trace has higher peaks for its length alone.";
  return { kind: "section", id: "comparison", label: "Compared with", description: getName(other), tooltip, children };
}

export function labelSection(server: Server, ranking?: FileRanking): Section {
  const section = { kind: "section", id: "labels", label: "By label" } as const;
  if (!ranking) {
    const start = remark("Rank the features that separate the labels", "play", "tracescope.rankFeatures");
    return { ...section, children: () => Promise.resolve([start]) };
  }
  const { file, headline, summary, verdict, notes, features } = ranking;
  return {
    ...section,
    id: "ranking",
    description: headline,
    tooltip: `${getName(file)}: ${summary}.\n${verdict}`,
    children: async () => [
      ...notes.map((note) => remark(note, "warning")),
      ...(await fetchSectionRows(server, "labels", features, { file })),
    ],
  };
}

async function fetchSectionRows(
  { client }: Server,
  section: string,
  listed: readonly (Partial<ListedFeature> & { index: number })[],
  origin: Origin,
): Promise<Row[]> {
  if (listed.length === 0) return [remark("No features.")];
  const summaries = await client.sendRequest(SummariseFeatures, {
    features: listed.map(({ index }) => index),
    dataset: "file" in origin ? origin.file : undefined,
  });
  return listed.map((one, at) => ({
    ...one,
    ...summaries[at],
    kind: "feature",
    id: `${section} ${one.index}`,
    origin,
  }));
}
