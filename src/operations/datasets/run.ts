import { datasetCalled, describeOrigin, getDataset } from "../../analysis/get-dataset";
import { PUBLIC_DATASETS } from "../../traces/public-datasets";
import { defineOperation, type OperationTask } from "../operation";
import { type DatasetRow, spec } from "./spec";
import { view, viewRow } from "./view";

export const datasets = defineOperation(
  spec,
  view,
  async (_, { name, out }, task: OperationTask<never, DatasetRow>) => {
    let rows: readonly DatasetRow[] = PUBLIC_DATASETS;
    if (name !== undefined) {
      const dataset = datasetCalled(name);
      task.onInfo(describeOrigin(dataset));
      rows = (await getDataset(dataset, out, task, task.approveReplacement)).map((file) => ({ file }));
    }
    for (const row of rows) await task.emit(row, () => viewRow(row));
  },
);
