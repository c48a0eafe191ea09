/** The requests about a dataset's disputes and its review as a whole. */
import path from "node:path";
import { URI } from "vscode-uri";
import { runJob } from "../../../analysis/jobs/run-job";
import { view } from "../../../operations/review-summary/view";
import type * as protocol from "../../../protocol/review";
import { showOnOneLine } from "../../../protocol/wording";
import { distinctLabels } from "../../../review/dataset";
import { describeExport, saveExport } from "../../../review/export/save";
import { hasReview } from "../../../review/folder";
import { possibleSources } from "../../../review/likely-sources";
import * as bundle from "../../../review/vote-bundle";
import { WHOLE_SET_TRACES } from "../../../review/queue";
import { range } from "../../../stats/summary";
import type { RequestHandlerFn } from "../context";
import { askSources, recallSources } from "./sources";

const SAMPLED_TRACES = 50;
const MOST_LISTED = 1000;

export const describeReview: RequestHandlerFn<typeof protocol.DescribeReview> = async ({ files }, { uri }) => {
  const { index, source } = await files.at(uri).whole();
  const sample = range(Math.min(index.length, SAMPLED_TRACES)).map((number) => index.trace(number));
  return {
    isStarted: hasReview(source.path),
    labels: distinctLabels(index.labelCounts.keys()).map(String),
    isLarge: index.length > WHOLE_SET_TRACES,
    ...(await possibleSources(source.path, sample)),
  };
};

export const listDisputes: RequestHandlerFn<typeof protocol.ListDisputes> = async (context, asked, signal) => {
  const gathered = await recallSources(context, asked, signal);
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
  const gathered = await askSources(context, asked, signal);
  await runJob("startReview", { ...asked, gathered });
};

export const summariseReview: RequestHandlerFn<typeof protocol.SummariseReview> = async (context, asked, signal) => {
  const { raters } = asked.sources;
  const { detectors: probes, refusals } = await recallSources(context, asked, signal);
  const summary = await context.files.use(asked.uri, ({ source }) =>
    context.client.withProgress(signal, (task) => runJob("summariseReview", { source, raters, probes }, task)),
  );
  context.blindReviews.noteListed(URI.parse(asked.uri).fsPath);
  return view({ ...summary, notes: [...new Set([...summary.problems, ...refusals, ...summary.notes])] });
};

/** It is not cancelled, as a job that is ended cannot clear its draft away. */
export const exportReview: RequestHandlerFn<typeof protocol.ExportReview> = ({ files, client }, { uri, out }) =>
  files.use(uri, async ({ source }) => {
    const exported = await saveExport({ source, out, approve: client.approveReplacement }, (input) =>
      runJob("exportReview", input),
    );
    return { message: describeExport(exported), warnings: [...exported.problems, ...exported.notes] };
  });

export const sendVotes: RequestHandlerFn<typeof protocol.SendVotes> = async (context, { uri, out, hasVotes }) => {
  const sender = hasVotes ? context.blindReviews.rater : undefined;
  const sent = await bundle.writeBundle(URI.parse(uri).fsPath, sender, out, context.client.approveReplacement);
  return { message: bundle.describeSent(sent), warnings: sent.problems };
};

export const addVotes: RequestHandlerFn<typeof protocol.AddVotes> = async ({ files }, { uri, file }, signal) => {
  const { source } = await files.at(uri).whole();
  const added = await bundle.addBundle((await runJob("gather", { source }, { signal })).dataset, file);
  const message = `${path.basename(file)} → ${path.basename(source.path)}: ${bundle.describeAdded(added)}`;
  return { message, warnings: [...added.problems, ...added.notes], hasVotes: added.votes + added.known > 0 };
};

export const findRecipients: RequestHandlerFn<typeof protocol.FindRecipients> = (_, { file, datasets }) =>
  bundle.findRecipients(file, datasets);
