/** The panel beside a trace that is being reviewed, and a review's summary. */
import type { ToReview } from "../../src/protocol/review";
import { redraw } from "../redraw";
import { renderVotingPanel, describeNews } from "./voting-panel";
import { remember, send } from "./send";
import { renderSummary } from "./summary";

window.addEventListener("message", ({ data }: MessageEvent<ToReview>) => {
  if ("votingPanel" in data) return redraw(renderVotingPanel(data.votingPanel), describeNews(data.votingPanel));
  remember({ uri: data.uri });
  redraw(renderSummary(data.summary));
});
send({ kind: "ready" });
