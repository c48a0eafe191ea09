import { FindInList, ListTraces, ScoreAll } from "../../../protocol/files";
import { request } from "../route";
import { findInList } from "./find-in-list";
import { listTraces } from "./list-traces";
import { scoreAll } from "./score-all";

/** The list of a file's traces. */
export const LIST_ROUTES = [
  request(FindInList, findInList),
  request(ListTraces, listTraces),
  request(ScoreAll, scoreAll),
];
