import { URI } from "vscode-uri";
import { listBreakdownFields } from "../../../probes/report/breakdown";
import type { DescribeData } from "../../../protocol/probes";
import { loadTraces } from "../../../session/select-traces";
import { isNonAnswer } from "../../../traces/labels";
import type { RequestHandlerFn } from "../context";

export const describeData: RequestHandlerFn<typeof DescribeData> = async ({ files }, { files: uris }) => {
  const sets = await Promise.all(
    uris.map((uri) =>
      files.use(uri, async ({ traces }) => ({ uri, name: URI.parse(uri).path, traces: await loadTraces(traces) })),
    ),
  );
  const unknown = sets.filter(({ traces }) =>
    traces.some(({ label, positive }) => label !== null && positive === null && !isNonAnswer(label)),
  );
  return { withUnknownLabels: unknown.map(({ uri }) => uri), fields: listBreakdownFields(sets) };
};
