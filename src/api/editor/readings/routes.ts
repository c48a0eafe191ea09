import { CloseSecondLens, GetSelectedTokens, ReadThroughSecondLens, RescoreWithout } from "../../../protocol/explain";
import { ExportChart, GetSeenText, ReadInPlace, Retry, SetView } from "../../../protocol/lsp";
import { notification, request } from "../route";
import { exportChart } from "./export-chart";
import { getSeenText } from "./get-seen-text";
import { getSelectedTokens } from "./get-selected-tokens";
import { readThroughSecondLens } from "./read-through-second-lens";
import { rescoreWithout } from "./rescore-without";

/** What is asked of the reading of an open document. */
export const READING_ROUTES = [
  request(ExportChart, exportChart),
  request(GetSeenText, getSeenText),
  request(GetSelectedTokens, getSelectedTokens),
  request(ReadThroughSecondLens, readThroughSecondLens),
  request(RescoreWithout, rescoreWithout),
  notification(CloseSecondLens, (context) => context.secondLens.close()),
  notification(ReadInPlace, ({ documents }, { uri, range }) => documents.readInPlace(uri, range)),
  notification(Retry, ({ lens, documents, predictors, view }) => {
    lens.forgetRefusal();
    predictors.follow(view);
    documents.readAgain((reading) => reading.failure !== undefined);
    documents.redraw();
  }),
  notification(SetView, (context, view) => {
    context.view = view;
    context.predictors.follow(view);
    context.documents.redraw();
  }),
];
