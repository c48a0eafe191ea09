import path from "node:path";
import { URI } from "vscode-uri";
import type { FindPassage } from "../../../protocol/hits";
import { requireHit } from "../../../review/hits/hits-file";
import { locateFromHits } from "../../../review/hits/places";
import { InputError } from "../../../store/errors";
import { span } from "../../../store/units";
import type { RequestHandlerFn } from "../context";
import { buildPageUri, layOutPage } from "../files/pages";

/** A hit of a dump opens in the dump, as only that has its activations. */
export const findPassage: RequestHandlerFn<typeof FindPassage> = async ({ files, blindReviews }, { file, id }) => {
  files.blindGuard.check();
  // The list beside it has every hit's score, and what others have decided.
  blindReviews.noteListed(file);
  const { index } = await files.at(URI.file(file).toString()).whole();
  const number = index.getNumber(id);
  if (number === undefined) throw new InputError(`The hit ${id} is no longer in ${path.basename(file)}.`);
  const trace = index.trace(number);
  const { dump, turn, start = 0, end = 0 } = requireHit(trace, file);
  return {
    page: buildPageUri(dump === undefined ? file : await locateFromHits(dump, file), id),
    range: turn === undefined ? undefined : layOutPage("", trace.turns).map.getRange(turn, span(start, end)),
  };
};
