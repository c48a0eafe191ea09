/** The requests of one person who goes through a review. */
import { computeDrivers } from "../../../probes/explain/drivers";
import type * as protocol from "../../../protocol/review";
import { InputError } from "../../../store/errors";
import type { Context, RequestHandlerFn } from "../context";
import { curveInView } from "../../../analysis/presenting/presenter";
import { ReviewSession } from "./review-session";
import { recallSources } from "./sources";

export const nameRater: RequestHandlerFn<typeof protocol.NameRater> = ({ blindReviews }, { name, isCorrection }) =>
  Promise.resolve(blindReviews.nameRater(name, isCorrection));

export const getRater: RequestHandlerFn<typeof protocol.GetRater> = ({ blindReviews }) =>
  Promise.resolve(blindReviews.lastName ?? null);

export const getBlindness: RequestHandlerFn<typeof protocol.GetBlindness> = ({ blindReviews }) =>
  Promise.resolve(blindReviews.blindness);

export const showLabels: RequestHandlerFn<typeof protocol.ShowLabels> = ({ blindReviews }) =>
  Promise.resolve(blindReviews.showLabels());

export const enterReview: RequestHandlerFn<typeof protocol.EnterReview> = async (context, asked, signal) => {
  const { files, lens, documents, blindReviews } = context;
  const { uri, isAdjudicator, sources: chosen } = asked;
  if (isAdjudicator) files.blindGuard.check();
  const sources = chosen && (await recallSources(context, { uri, sources: chosen, mayReuse: true }, signal));
  await files.list(uri);
  const reviewSession = new ReviewSession(asked, { files, blindReviews, sources });
  files.blindGuard.revealed.clear();
  const sheet = await reviewSession.resume(asked.hasReadLabels);
  if (!sheet) return null;
  context.reviewSession = reviewSession;
  lens.isQuiet = true;
  documents.readAgain();
  return sheet;
};

export function leaveReview(context: Context): void {
  context.reviewSession = undefined;
  context.files.blindGuard.revealed.clear();
  context.lens.forgetRefusal();
  context.documents.readAgain();
}

function getReviewSession({ reviewSession }: Context): ReviewSession {
  if (!reviewSession) throw new InputError("No review is open.");
  return reviewSession;
}

export const getSheet: RequestHandlerFn<typeof protocol.GetSheet> = async (context, destination) =>
  getReviewSession(context).sheet(destination);

export const amend: RequestHandlerFn<typeof protocol.Amend> = async (context, { hash, ...act }) =>
  getReviewSession(context).act(hash, act);

export const undo: RequestHandlerFn<typeof protocol.Undo> = async (context) => getReviewSession(context).undo();

export const findDrivers: RequestHandlerFn<typeof protocol.FindDrivers> = async ({ documents, view }, { page }) => {
  const { analysis, ranges } = await documents.requireReading(page).until(() => false);
  const curve = curveInView(analysis, view);
  if (!curve) return null;
  const { isUpward, spans } = computeDrivers(curve, analysis.rows);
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
