/** The sections of the Features view, each of which fetches its own rows. */
import path from "node:path";
import { type Range, type TextDocument, Uri } from "vscode";
import { CompareFeatures, FeaturesIn, type ListedFeature, SummariseFeatures } from "../../protocol/features";
import type { Server } from "../client/server";
import { type Origin, remark, type Row, type Section } from "./items";
import type { FileRanking } from "./ranking";

const getName = (uri: string) => path.basename(Uri.parse(uri).path);

export function chosenSection(server: Server, indices: readonly number[]): Section {
  const features = indices.map((index) => ({ index }));
  const children = () => fetchSectionRows(server, "chosen", features, { documents: [] });
  return { kind: "section", id: "chosen", label: "Chosen", description: String(indices.length), children };
}

export function traceSection(server: Server, document: TextDocument, selection?: Range): Section {
  const { client } = server;
  const [uri, range] = [document.uri.toString(), selection && client.code2ProtocolConverter.asRange(selection)];
  return {
    kind: "section",
    id: "trace",
    label: selection ? "In the selection" : "In this trace",
    description: getName(uri),
    tooltip: `The features with the highest peaks on the ${selection ? "selected" : "scored"} tokens.`,
    children: async () =>
      fetchSectionRows(server, "trace", await client.sendRequest(FeaturesIn, { uri, range }), { documents: [uri] }),
  };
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
