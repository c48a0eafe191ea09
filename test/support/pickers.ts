import { buildCatalog, listOperations } from "../../src/api/catalog";
import { listPickers } from "../../src/extension/pickers/table";
import * as STUDIES from "../../src/studies";

/** The editor's pickers, by name. */
export const PICKERS = Object.fromEntries(listPickers(buildCatalog(listOperations(STUDIES))));
