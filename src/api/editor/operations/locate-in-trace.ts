import { isDeepStrictEqual } from "node:util";
import type { LocateInTrace } from "../../../protocol/explanation";
import { InputError } from "../../../store/errors";
import { span } from "../../../store/units";
import type { RequestHandlerFn } from "../context";

export const locateInTrace: RequestHandlerFn<typeof LocateInTrace> = async (
  { documents, files },
  { uri, place, turns },
) => {
  const within = span(place.start, place.end);
  if (turns === undefined) return (await files.page(uri)).page.map.getRange(place.turn, within);
  const { trace, map } = await documents.requireReading(uri).source;
  if (!isDeepStrictEqual(trace.turns, turns))
    throw new InputError("The text has changed since it was explained. Explain it again.");
  return map.getRange(place.turn, within);
};
