/** Getting into a review, and for a new one, what the team will share. */
import path from "node:path";
import { Uri, window } from "vscode";
import { type Sources, YES_OR_NO } from "../../protocol/disputes";
import { HITS_SUFFIX } from "../../protocol/hits";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { addressIn } from "../../protocol/pages";
import { DescribeReview, type ReviewState, StartReview } from "../../protocol/review";
import { type FormField, fillIn, choiceField } from "../dialogs/form";
import { inert, tell } from "../dialogs/messages";
import { askForList } from "../dialogs/questions";
import { fileName } from "../dialogs/file-name";
import { ensureOpens } from "../list/commands";
import type { Services } from "../services";
import { chooseDataset, chooseDatasetInSight, confirmShowingLabels } from "./choose-dataset";
import { getReviewFolder } from "./review-files";
import { editGuide } from "./screen";
import { shareReview } from "./sharing";
import { askForSources, describeSources, resolveSources } from "./sources";

interface Values {
  readonly sources: Sources;
  readonly addedLabels: readonly string[];
  readonly agreeing: number;
  readonly isWhole: boolean;
  readonly isRater: boolean;
}

export async function review(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDataset(services, clicked, { mayBeNew: true });
  if (!uri || !(await ensureOpens(services, Uri.parse(uri)))) return;
  const state = await services.server.client.sendRequest(DescribeReview, { uri });
  const values = state.isStarted ? { isRater: true } : await start(services, uri, state);
  if (!values) return;
  if (values.isRater) return services.review.open({ uri, isAdjudicator: false });
  tell(`The review of ${fileName(uri)} is started. Check its guide, and then share it.`, {
    "Edit the Guide": () => editGuide(path.join(getReviewFolder(uri), "guide.md")),
    "Share the Review…": () => shareReview(services, Uri.parse(uri)),
  });
}

export async function adjudicate(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDatasetInSight(services, clicked);
  if (uri && (await ensureOpens(services, Uri.parse(uri)))) await services.review.open({ uri, isAdjudicator: true });
}

/** Opens a trace beside its status and reasons: a row of the Disputes view, or the page in the editor. */
export async function decide(services: Services, clicked?: { uri?: string; trace?: string }): Promise<void> {
  const { uri, trace } = clicked?.trace === undefined ? findTraceInEditor() : clicked;
  if (!uri || trace === undefined || !(await confirmShowingLabels(services))) return;
  const { review } = services;
  if (review.seat?.isAdjudicator && review.seat.uri === uri) await review.goTo({ id: trace });
  else await review.open({ uri, isAdjudicator: true, trace });
}

function findTraceInEditor(): { uri: string; trace: string } {
  const page = window.activeTextEditor?.document.uri;
  if (page?.scheme !== PAGE_SCHEME) throw new Error("Open a trace first.");
  const { file, id } = addressIn(page.query);
  return { uri: Uri.file(file).toString(), trace: id };
}

async function start(services: Services, uri: string, { labels, isLarge }: ReviewState): Promise<Values | undefined> {
  if (!(await confirmShowingLabels(services))) return undefined;
  const size = choiceField<Values, "isWhole">("Queue", "isWhole", [
    { value: false, label: "The disputes and a random sample", detail: "At least 200 traces, shuffled." },
    { value: true, label: "Every trace" },
  ]);
  const fields: FormField<Values>[] = [
    {
      label: "Sources of disputes",
      show: ({ sources }) => describeSources(sources),
      ask: () => askForSources(services, uri).then((sources) => sources && { sources }),
    },
    {
      label: "Labels",
      show: ({ addedLabels }) => [...labels, ...addedLabels].join(", ") || YES_OR_NO.join(", "),
      async ask({ addedLabels }) {
        const prompt = "More labels to vote for, beside the file's own, separated by commas.";
        return { addedLabels: (await askForList("Labels", prompt, addedLabels)) ?? addedLabels };
      },
    },
    ...(isLarge ? [size] : []),
    choiceField("A label is settled by", "agreeing", [
      { value: 2, label: "A majority of two or more" },
      { value: 3, label: "A majority of three or more" },
      { value: 1, label: "Any majority, even of one" },
    ]),
    choiceField("Your part", "isRater", [
      { value: true, label: "Vote, blind", detail: "This window hides all labels until your queue is done." },
      { value: false, label: "Lead", detail: "Share the review, and decide what the raters leave open." },
    ]),
  ];
  // Whoever has studied the disputes is no longer blind.
  const isRater = services.choices.disputed !== uri;
  // Hits are most often triaged by one person.
  const agreeing = uri.endsWith(HITS_SUFFIX) ? 1 : 2;
  const first = { isRater, sources: await resolveSources(services, uri), addedLabels: [], agreeing, isWhole: false };
  const values = await fillIn({ title: inert(`Start a Review of ${fileName(uri)}`), start: "Start", fields }, first);
  if (values) await services.server.client.sendRequest(StartReview, { uri, ...values });
  return values;
}
