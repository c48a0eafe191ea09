import { datasetCalled, describeOrigin, getDataset as download } from "../../../analysis/get-dataset";
import type { GetDataset, ListDatasets } from "../../../protocol/datasets";
import { PUBLIC_DATASETS } from "../../../traces/public-datasets";
import type { RequestHandlerFn } from "../context";

export const listDatasets: RequestHandlerFn<typeof ListDatasets> = () =>
  Promise.resolve(PUBLIC_DATASETS.map((dataset) => ({ ...dataset, origin: describeOrigin(dataset) })));

export const getDataset: RequestHandlerFn<typeof GetDataset> = ({ client }, { name, folder }, signal) =>
  client.withProgress(signal, (task) => download(datasetCalled(name), folder, task, client.approveReplacement));
