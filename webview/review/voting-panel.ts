/** The panel of someone who is voting. */
import { UNSURE } from "../../src/protocol/disputes";
import type { VotingPanel, FromReview, ReviewCommand, Sheet } from "../../src/protocol/review";
import { formatQuantity, formatCount } from "../../src/protocol/wording";
import { element } from "../element";
import { disclosure, faint } from "../parts";
import { renderGuide } from "./guide";
import { renderQuote, renderReveal, renderStatus } from "./reveal";
import { sender } from "./send";

const LAST_KEY = 9;

const run = (command: ReviewCommand): FromReview => ({ kind: "command", command });
const link = (text: string, message: FromReview) => sender(message, { class: "link" }, text);

function keyed(key: string | undefined, text: string, message: FromReview, attributes = {}): HTMLElement {
  const hint = key === undefined ? [] : [element("kbd", { "aria-hidden": "true" }, key)];
  return sender(message, { class: "press", ...(key && { "aria-keyshortcuts": key }), ...attributes }, ...hint, text);
}

export function renderVotingPanel(votingPanel: VotingPanel): HTMLElement {
  const { seat, sheet, drivers, previous, failure, staysAfterVote, isCovered } = votingPanel;
  const { total, voted, reveal, own, staleLabel, guide, problems } = sheet;
  const isGuideOpen = document.querySelector("details")?.open ?? !seat.isAdjudicator;
  const stay = sender(
    { kind: "toggle stay" },
    { class: "link", role: "switch", "aria-checked": String(staysAfterVote) },
    `${staysAfterVote ? "☑" : "☐"} Stay on a trace after my first vote`,
  );
  const parts = [
    element(
      "header",
      {},
      element("h1", {}, describeHeading(votingPanel)),
      sender(run("changeRater"), { class: "link", title: "Change the name" }, sheet.rater),
    ),
    element("progress", { max: String(total), value: String(voted), "aria-label": "Progress" }),
    element(
      "p",
      { class: "faint" },
      `${formatCount(voted)} ${seat.isAdjudicator ? "decided" : "voted"}, ${formatCount(total - voted)} to go.`,
    ),
    failure !== undefined && element("p", { class: "failure", role: "alert" }, failure),
    voted === total && renderDone(votingPanel),
    reveal && renderStatus(reveal),
    isCovered ? renderCovered() : renderKeys(sheet),
    !sheet.isBlind && !reveal && faint("You may have seen this trace's label, so your vote is saved as not blind."),
    staleLabel !== undefined && faint(`The trace has changed since you voted ${staleLabel}, so that vote is stale.`),
    own?.note && element("p", { class: "note" }, `Your note: ${own.note}`),
    ...(own?.evidence ?? []).map((quote, index) =>
      element(
        "div",
        { class: "own-quote" },
        renderQuote(quote),
        sender({ kind: "drop evidence", index }, { class: "link", "aria-label": "Remove this evidence" }, "Remove"),
      ),
    ),
    sheet.tools !== undefined &&
      element(
        "section",
        {},
        element("h3", {}, "Tools that the model was offered"),
        element("pre", { class: "tools", tabindex: "0" }, sheet.tools),
      ),
    reveal && renderReveal(reveal, drivers),
    previous && renderPrevious(previous),
    guide &&
      disclosure(
        "Labelling guide",
        isGuideOpen,
        ...renderGuide(guide.text),
        link("Edit the guide", { kind: "edit guide" }),
      ),
    element(
      "footer",
      {},
      ...(seat.isAdjudicator ? [link("Summary", run("showSummary"))] : [stay]),
      link("Send my votes…", run("sendVotes")),
    ),
    ...problems.map(faint),
  ];
  return element("main", { class: "desk" }, ...parts.filter((part) => part instanceof HTMLElement));
}

/** The keyboard stays in the editor, so without this a vote would be met with silence. */
export function describeNews(votingPanel: VotingPanel): string {
  const { previous, sheet } = votingPanel;
  const parts = [
    previous?.own?.label && `Saved: ${previous.own.label}`,
    describeHeading(votingPanel),
    sheet.own?.label && `Your vote: ${sheet.own.label}`,
  ];
  return parts.filter(Boolean).join(". ");
}

function describeHeading({ seat, sheet: { place, total } }: VotingPanel): string {
  return `${seat.isAdjudicator ? "Decision" : "No."} ${formatCount(place + 1)} of ${formatCount(total)}`;
}

function renderKeys({ choices, own }: Sheet): HTMLElement {
  const renderVoteButton = (label: string, key?: number) =>
    keyed(key?.toString(), label, { kind: "vote", label }, { "aria-pressed": String(label === own?.label) });
  const votes = choices.map((label, at) => renderVoteButton(label, at < LAST_KEY ? at + 1 : undefined));
  return element(
    "div",
    {},
    element(
      "div",
      { class: "keys choices", role: "group", "aria-label": "Vote" },
      ...votes,
      renderVoteButton(UNSURE, 0),
    ),
    element(
      "div",
      { class: "keys" },
      keyed("S", (own?.label ?? null) === null ? "Skip" : "Keep", run("skip")),
      keyed("B", "Back", run("goBack")),
      keyed("U", "Undo", run("undoVote")),
      keyed("N", "Note", run("writeNote")),
      keyed("E", "Evidence", run("attachEvidence"), { title: "Attach the selected words" }),
    ),
  );
}

function renderDone({ seat, sheet }: VotingPanel): HTMLElement {
  const next = seat.isAdjudicator ? link("Export…", run("exportReview")) : link("Send my votes…", run("sendVotes"));
  const message = `All ${formatQuantity(sheet.total, "trace")} done, and saved. `;
  return element("p", { class: "verdict beats" }, message, next, " ", link("Summary", run("showSummary")));
}

function renderCovered(): HTMLElement {
  return element(
    "p",
    { class: "verdict ties" },
    "Voting is paused while the trace is hidden. ",
    link("Show the trace", { kind: "show trace" }),
  );
}

/** It stands apart, so that it is not taken to be about the trace in the editor. */
function renderPrevious({ place, own, reveal }: Sheet): HTMLElement {
  const subject = reveal ? `trace ${reveal.id}` : `no. ${formatCount(place + 1)}`;
  return element(
    "aside",
    {},
    element("p", {}, "Saved: ", element("strong", {}, own?.label ?? ""), `, on ${subject}.`),
    link("Undo (U)", run("undoVote")),
    link(reveal ? "Go back (B)" : "See its label (B)", run("goBack")),
  );
}
