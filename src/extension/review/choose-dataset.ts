/** Which dataset a command is about, and whether its labels may be shown. */
import { Uri, window, workspace } from "vscode";
import { ShowLabels } from "../../protocol/review";
import { askForFile } from "../dialogs/files";
import { inert } from "../dialogs/messages";
import { fileName } from "../dialogs/file-name";
import type { Services } from "../services";
import { describeProgress } from "./blindness-view";
import { findReviewedDatasets, isReviewed } from "./review-files";

interface Options {
  /** Whether a dataset without a review is as likely to be meant. */
  readonly mayBeNew?: boolean;
  /** Whether the command is the way to another dataset than that of the Disputes view. */
  readonly isOther?: boolean;
}

/**
 * The file that was clicked, or the one whose review or disputes are on screen. The file in the list may be an export
 * that was merely looked at, so the user is asked if another one has the review.
 */
export async function chooseDataset(
  { review, blindness, disputes, list }: Services,
  clicked?: unknown,
  { mayBeNew, isOther }: Options = {},
): Promise<string | undefined> {
  if (clicked instanceof Uri) return clicked.toString();
  const onScreen = review.seat?.uri ?? blindness.unfinished.at(-1)?.uri ?? (isOther ? undefined : disputes.inSight);
  if (onScreen) return onScreen;
  const listed = list.file?.toString();
  if (listed && isReviewed(listed)) return listed;
  const reviewed = await findReviewedDatasets();
  if (listed && reviewed.length === 0) return listed;
  return !listed && !mayBeNew && reviewed.length === 1
    ? reviewed[0]
    : askForDataset([...reviewed, ...(listed ? [listed] : [])]);
}

export async function askForDataset(
  datasets: readonly string[],
  title = "Which Dataset?",
): Promise<string | undefined> {
  const items = datasets.map((uri) => ({
    label: inert(workspace.asRelativePath(Uri.parse(uri))),
    description: isReviewed(uri) ? "has a review" : undefined,
    uri,
  }));
  const browse = { label: "$(folder-opened) Another dataset…", uri: undefined };
  const picked = items.length > 0 ? await window.showQuickPick([...items, browse], { title }) : browse;
  return picked && (picked.uri ?? (await askForFile("Choose the Dataset"))?.toString());
}

/** For a command that shows labels. */
export async function chooseDatasetInSight(
  services: Services,
  clicked?: unknown,
  options?: Options,
): Promise<string | undefined> {
  const uri = await chooseDataset(services, clicked, options);
  return uri && (await confirmShowingLabels(services)) ? uri : undefined;
}

/** False where the user stays blind. */
export async function confirmShowingLabels({ server, blindness, review }: Services): Promise<boolean> {
  await blindness.fetch();
  if (!blindness.isBlind) return true;
  const progress = blindness.unfinished.map((one) => `${describeProgress(one)} traces of ${fileName(one.uri)}`);
  const detail =
    `You have voted on ${progress.join(", and ")}. Those votes stay blind. ` +
    "Your later ones will be saved as not blind, and left out of the raters' agreement. This cannot be undone.";
  const question = "Show the labels before your queue is done?";
  // Enter takes the first button.
  const answer = await window.showWarningMessage(question, { modal: true, detail }, "Stay Blind", "Show the Labels");
  if (answer !== "Show the Labels") return false;
  await server.client.sendRequest(ShowLabels, {});
  await review.close();
  return true;
}
