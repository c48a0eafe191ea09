/** Getting into a review: which dataset, and for a new one, what the team will share. */
import { Uri, window, workspace } from "vscode";
import type { Sources } from "../../protocol/disputes";
import { DescribeReview, type ReviewState, StartReview } from "../../protocol/review";
import { askForFile } from "../dialogs/files";
import { type FormField, fillIn, choiceField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { askForList } from "../dialogs/questions";
import { fileName } from "../dialogs/trace-files";
import { ensureOpens } from "../list/commands";
import type { Services } from "../services";
import { raterName } from "./rater";
import { askForSources, describeSources, resolveSources } from "./sources";

interface Values {
  readonly sources: Sources;
  readonly addedLabels: readonly string[];
  readonly agreeing: number;
  readonly isWhole: boolean;
}

/** The file that was clicked, the open review's, or the list's. Failing those, the user is asked, and no label is shown. */
export async function datasetInQuestion({ review, list }: Services, clicked?: unknown): Promise<string | undefined> {
  if (clicked instanceof Uri) return clicked.toString();
  const known = review.seat?.uri ?? list.file?.toString();
  if (known) return known;
  const plans = await workspace.findFiles("**/*.reviews/review.json");
  const datasets = plans.map((plan) => plan.with({ path: plan.path.replace(/\.reviews\/review\.json$/, "") }));
  const items = datasets.map((uri) => ({ label: inert(workspace.asRelativePath(uri)), uri }));
  const browse = { label: "$(folder-opened) Another dataset…", uri: undefined };
  const picked =
    items.length > 0 ? await window.showQuickPick([...items, browse], { title: "Which Dataset?" }) : browse;
  return (picked && (picked.uri ?? (await askForFile("Choose the Dataset"))))?.toString();
}

/** Starts a review where there is none, and otherwise goes on with it. */
export async function enterReview(services: Services, isAdjudicator: boolean, clicked?: unknown): Promise<void> {
  const uri = await datasetInQuestion(services, clicked);
  if (!uri || !(await ensureOpens(services, Uri.parse(uri)))) return;
  const state = await services.server.client.sendRequest(DescribeReview, { uri });
  if (!state.isStarted && isAdjudicator) throw new Error(`${fileName(uri)} has no review yet. Start one first.`);
  if (!state.isStarted && !(await start(services, uri, state))) return;
  const rater = await raterName();
  if (rater) await services.review.open({ uri, rater, isAdjudicator });
}

async function start(services: Services, uri: string, { labels, isLarge }: ReviewState): Promise<boolean> {
  await services.review.close();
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
      show: ({ addedLabels }) => [...labels, ...addedLabels].join(", ") || "none yet",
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
  ];
  const first = { sources: await resolveSources(services, uri), addedLabels: [], agreeing: 2, isWhole: false };
  const values = await fillIn({ title: inert(`Start a Review of ${fileName(uri)}`), start: "Start", fields }, first);
  if (values) await services.server.client.sendRequest(StartReview, { uri, ...values });
  return values !== undefined;
}
