/** The requests about a dataset's disputes and its review as a whole. */
import { existsSync } from "node:fs";
import path from "node:path";
import { URI } from "vscode-uri";
import { runJob } from "../../../analysis/jobs/run-job";
import type * as protocol from "../../../protocol/review";
import { counted, showOnOneLine } from "../../../protocol/wording";
import { distinctLabels } from "../../../review/dataset";
import { describeExport, saveExport } from "../../../review/export/save";
import { getReviewFiles, getReviewFolder } from "../../../review/folder";
import { possibleSources } from "../../../review/likely-sources";
import * as bundle from "../../../review/vote-bundle";
import { WHOLE_SET_TRACES } from "../../../review/queue";
import { range } from "../../../stats/summary";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";
import { gatherSources } from "./sources";

const SAMPLED_TRACES = 50;
const MOST_LISTED = 1000;

export const describeReview: RequestHandlerFn<typeof protocol.DescribeReview> = async ({ files }, { uri }) => {
  const { index, source } = await files.at(uri).whole();
  const sample = range(Math.min(index.length, SAMPLED_TRACES)).map((number) => index.trace(number));
  return {
    isStarted: existsSync(getReviewFiles(getReviewFolder(source.path)).plan),
    labels: distinctLabels(index.labelCounts.keys()).map(String),
    isLarge: index.length > WHOLE_SET_TRACES,
    ...(await possibleSources(source.path, sample)),
  };
};

export const listDisputes: RequestHandlerFn<typeof protocol.ListDisputes> = async (context, asked, signal) => {
  const gathered = await gatherSources(context, asked, signal);
  const found = await runJob("computeDisputes", gathered, { signal });
  return context.files.use(asked.uri, ({ index, source }) => {
    context.blindReviews.noteListed(source.path);
    const [open, settled] = [true, false].map((isOpen) =>
      found.disputes.filter(({ settledLabel }) => (settledLabel === null) === isOpen),
    );
    const disputes = [...open.slice(0, MOST_LISTED), ...settled.slice(0, MOST_LISTED)].map((dispute) => ({
      ...dispute,
      firstWords: showOnOneLine(index.firstWords(index.getNumber(dispute.id) ?? 0)),
    }));
    const problems = [...gathered.refusals, ...found.problems];
    return Promise.resolve({ ...found, total: found.disputes.length, settled: settled.length, disputes, problems });
  });
};

export const startReview: RequestHandlerFn<typeof protocol.StartReview> = async (context, asked, signal) => {
  const gathered = await gatherSources(context, asked, signal);
  if (gathered.refusals.length > 0) throw new InputError(gathered.refusals.join(" "));
  await runJob("startReview", { ...asked, gathered });
};

export const summariseReview: RequestHandlerFn<typeof protocol.SummariseReview> = async (context, asked, signal) => {
  const { raters } = asked.sources;
  const { detectors: probes, refusals } = await gatherSources(context, asked, signal);
  const summary = await context.files.use(asked.uri, ({ source }) =>
    context.client.withProgress(signal, (task) => runJob("summariseReview", { source, raters, probes }, task)),
  );
  context.blindReviews.noteListed(URI.parse(asked.uri).fsPath);
  return { ...summary, notes: [...new Set([...summary.problems, ...refusals, ...summary.notes])] };
};

/** It is not cancelled, as a job that is ended cannot clear its draft away. */
export const exportReview: RequestHandlerFn<typeof protocol.ExportReview> = ({ files, client }, { uri, out }) =>
  files.use(uri, async ({ source }) => {
    const exported = await saveExport({ source, out, approve: client.approveReplacement }, (input) =>
      runJob("exportReview", input),
    );
    return { message: describeExport(exported), warnings: [...exported.problems, ...exported.notes] };
  });

export const sendVotes: RequestHandlerFn<typeof protocol.SendVotes> = async (
  { client, blindReviews },
  { uri, out },
) => {
  const { traces, problems } = await bundle.sendVotes(
    URI.parse(uri).fsPath,
    blindReviews.rater,
    out,
    client.approveReplacement,
  );
  const message = `${path.basename(out)} holds the review and your votes on ${counted(traces, "trace")}. Whoever gets it runs Add Votes.`;
  return { message, warnings: problems };
};

export const addVotes: RequestHandlerFn<typeof protocol.AddVotes> = async ({ files }, { uri, file }, signal) => {
  const { source } = await files.at(uri).whole();
  const added = await bundle.addVotes((await runJob("gather", { source }, { signal })).dataset, file);
  const message = `${path.basename(file)} → ${path.basename(source.path)}: ${bundle.describeAdded(added)}`;
  return { message, warnings: [...added.problems, ...added.notes], hasVotes: added.votes + added.known > 0 };
};

export const shareReview: RequestHandlerFn<typeof protocol.ShareReview> = async ({ client }, { uri, out }) => {
  await bundle.sendVotes(URI.parse(uri).fsPath, undefined, out, client.approveReplacement);
  const message = `${path.basename(out)} holds the queue and the guide. Send it to your raters, who run Add Votes beside their copy of the dataset.`;
  return { message, warnings: [] };
};

export const findRecipients: RequestHandlerFn<typeof protocol.FindRecipients> = (_, { file, datasets }) =>
  bundle.findRecipients(file, datasets);
