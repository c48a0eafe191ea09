import { FindInList, ListTraces } from "../../../protocol/files";
import { request } from "../route";
import { findInList } from "./find-in-list";
import { listTraces } from "./list-traces";

/** The list of a file's traces. */
export const LIST_ROUTES = [request(FindInList, findInList), request(ListTraces, listTraces)];
