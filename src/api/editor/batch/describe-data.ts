import { listBreakdownFields } from "../../../probes/report/breakdown";
import type { DescribeData } from "../../../protocol/probes";
import { isNonAnswer } from "../../../traces/labels";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";

export const describeData: RequestHandlerFn<typeof DescribeData> = async ({ files }, data) => {
  const sets = await openSets(files, data);
  const unknown = sets.filter(({ traces }) =>
    traces.some(({ label, positive }) => label !== null && positive === null && !isNonAnswer(label)),
  );
  return { withUnknownLabels: unknown.map(({ uri }) => uri), fields: listBreakdownFields(sets) };
};
