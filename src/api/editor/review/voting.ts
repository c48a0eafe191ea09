/** The requests of one person who goes through a review. */
import { computeDrivers } from "../../../probes/explain/drivers";
import type * as protocol from "../../../protocol/review";
import { checkRaterName } from "../../../review/raters";
import { InputError } from "../../../store/errors";
import type { Context, RequestHandlerFn } from "../context";
import { curveInView } from "../readings/presenter";
import { ReviewSession } from "./review-session";

export const enterReview: RequestHandlerFn<typeof protocol.EnterReview> = async (context, seat) => {
  const { files, lens, documents } = context;
  checkRaterName(seat.rater);
  const reviewSession: ReviewSession = new ReviewSession(seat, files, (revealed) => {
    if (context.reviewSession === reviewSession && !seat.isAdjudicator) files.blindGuard.putOn(revealed);
  });
  context.reviewSession = reviewSession;
  if (seat.isAdjudicator) files.blindGuard.takeOff();
  else files.blindGuard.putOn();
  lens.isQuiet = true;
  try {
    await files.list(seat.uri);
    return await reviewSession.resume();
  } finally {
    documents.readAgain();
  }
};

export function leaveReview(context: Context): void {
  context.reviewSession = undefined;
  context.files.blindGuard.takeOff();
  context.lens.forgetRefusal();
  context.documents.readAgain();
}

function getReviewSession({ reviewSession }: Context): ReviewSession {
  if (!reviewSession) throw new InputError("No review is open.");
  return reviewSession;
}

export const getSheet: RequestHandlerFn<typeof protocol.GetSheet> = async (context, { hash, step }) =>
  getReviewSession(context).sheet(hash, step);

export const amend: RequestHandlerFn<typeof protocol.Amend> = async (context, { hash, ...act }) =>
  getReviewSession(context).act(hash, act);

export const undo: RequestHandlerFn<typeof protocol.Undo> = async (context) => getReviewSession(context).undo();

export const findDrivers: RequestHandlerFn<typeof protocol.FindDrivers> = async ({ documents, view }, { page }) => {
  const { analysis, ranges } = await documents.requireReading(page).until(() => false);
  const curve = curveInView(analysis, view);
  if (!curve) return null;
  const { isUpward, spans } = computeDrivers(curve);
  return {
    title: `What ${isUpward ? "raises" : "lowers"} the score of ${curve.probe.name} most`,
    spans: spans.map((points) => {
      const placed = points.flatMap(({ position }) => ranges[position] ?? []);
      const [first, last] = [points[0], points[points.length - 1]].map(
        ({ position }) => analysis.input.tokens[position].span,
      );
      const range = placed.length > 0 ? { start: placed[0].start, end: placed[placed.length - 1].end } : undefined;
      return { text: analysis.input.text.slice(first.start, last.end), range };
    }),
  };
};
