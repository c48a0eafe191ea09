import { Uri, window } from "vscode";
import { UNSURE } from "../../protocol/disputes";
import { inert } from "../dialogs/messages";
import { ensureOpens } from "../list/commands";
import type { Services } from "../services";
import { chooseDatasetInSight, confirmShowingLabels } from "./choose-dataset";
import { changeName } from "./rater";
import { findEditor } from "./screen";
import { addVotes, exportReview, sendVotes, shareReview } from "./sharing";
import { askForSources } from "./sources";
import { adjudicate, decide, review } from "./start";

export const REVIEW_COMMANDS = {
  showDisputes,
  chooseSources,
  refreshDisputes: ({ disputes }: Services) => disputes.refresh(),
  review,
  resumeReview: review,
  showLabels: confirmShowingLabels,
  adjudicate,
  decide,
  changeRater,
  vote,
  skip: ({ review }: Services) => review.move(1),
  goBack: ({ review }: Services) => review.goBack(),
  undoVote: ({ review }: Services) => review.undo(),
  writeNote,
  attachEvidence,
  showSummary,
  exportReview,
  shareReview,
  sendVotes,
  addVotes,
};

async function showDisputes(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDatasetInSight(services, clicked, { mayBeNew: true, isOther: true });
  if (uri && (await ensureOpens(services, Uri.parse(uri)))) await services.disputes.show(uri);
}

async function chooseSources(services: Services): Promise<void> {
  const uri = await chooseDatasetInSight(services, undefined, { mayBeNew: true });
  if (uri && (await ensureOpens(services, Uri.parse(uri))) && (await askForSources(services, uri)))
    await services.disputes.show(uri);
}

async function showSummary(services: Services, clicked?: unknown): Promise<void> {
  const uri = await chooseDatasetInSight(services, clicked);
  if (uri) await services.summaries.show(uri);
}

async function changeRater({ server, review }: Services): Promise<void> {
  if ((await changeName(server)) && review.seat) await review.open(review.seat);
}

/** @param key The digit that was pressed: 0 for "unsure", and otherwise the place of a label. */
async function vote({ review }: Services, key?: unknown): Promise<void> {
  const { choices, hash } = review.sheet;
  const items = [...choices, UNSURE].map((label) => ({ label: inert(label), value: label }));
  const label =
    typeof key === "number"
      ? [UNSURE, ...choices].at(key)
      : (await window.showQuickPick(items, { title: "Vote" }))?.value;
  if (label !== undefined && review.sheet.hash === hash) await review.vote(label);
}

async function writeNote({ review }: Services): Promise<void> {
  if (!(await review.ensureInSight())) return;
  const { own, hash, place, reveal } = review.sheet;
  const note = await window.showInputBox({
    title: inert(`Note on ${reveal ? `Trace ${reveal.id}` : `No. ${place + 1}`}`),
    prompt: "Why you vote as you do.",
    value: own?.note,
    ignoreFocusOut: true,
  });
  if (note !== undefined) await review.amend({ note: note.trim() }, hash);
}

async function attachEvidence({ review, server }: Services): Promise<void> {
  if (!(await review.ensureInSight())) return;
  const selection = findEditor(review.sheet.page)?.selection;
  if (!selection || selection.isEmpty) throw new Error("Select some words of the trace first.");
  return review.amend({ addEvidence: server.client.code2ProtocolConverter.asRange(selection) });
}
