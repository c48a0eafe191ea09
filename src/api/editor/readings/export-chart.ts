import { curveCsv } from "../../../analysis/curve-csv";
import type { ExportChart } from "../../../protocol/lsp";
import { Output } from "../../../store/output";
import type { RequestHandlerFn } from "../context";
import { Presenter } from "../../../analysis/presenting/presenter";
import { listDocumentFiles } from "./document-files";

export const exportChart: RequestHandlerFn<typeof ExportChart> = async (
  { client, documents, view },
  { uri, file, svg },
) => {
  const output = await Output.claim(file, { approve: client.approveReplacement, inputs: listDocumentFiles(uri) });
  if (svg !== undefined) return output.write(svg);
  const { analysis, ranges, scales } = await documents.requireReading(uri).until(() => false);
  const { curve, chartedFeatures } = new Presenter(analysis, ranges, scales, view);
  return output.write(curveCsv(analysis, curve, chartedFeatures));
};
