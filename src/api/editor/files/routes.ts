import { GetDataset, ListDatasets } from "../../../protocol/datasets";
import {
  AwaitQuestion,
  FindPage,
  KeepAnswers,
  ListLabels,
  ListRows,
  OpenTraceFile,
  SampleEncodings,
  SampleFields,
} from "../../../protocol/files";
import { GetPage } from "../../../protocol/lsp";
import { request } from "../route";
import { awaitQuestion } from "./await-question";
import { getDataset, listDatasets } from "./datasets";
import { findPage } from "./find-page";
import { getPage } from "./get-page";
import { keepAnswers } from "./keep-answers";
import { listLabels } from "./list-labels";
import { listRows } from "./list-rows";
import { openTraceFile } from "./open-trace-file";
import { sampleEncodings } from "./sample-encodings";
import { sampleFields } from "./sample-fields";

/** Trace files and their pages. */
export const FILE_ROUTES = [
  request(AwaitQuestion, awaitQuestion),
  request(FindPage, findPage),
  request(GetDataset, getDataset),
  request(GetPage, getPage),
  request(KeepAnswers, keepAnswers),
  request(ListDatasets, listDatasets),
  request(ListLabels, listLabels),
  request(ListRows, listRows),
  request(OpenTraceFile, openTraceFile),
  request(SampleEncodings, sampleEncodings),
  request(SampleFields, sampleFields),
];
