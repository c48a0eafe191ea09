import { URI } from "vscode-uri";
import { listTraceFiles } from "../../../analysis/outputs";
import { PAGE_SCHEME } from "../../../protocol/lsp";
import { parsePageAddress } from "../files/pages";

/** The files that a document's trace comes from. */
export function listDocumentFiles(uri: string): string[] {
  const { scheme, fsPath } = URI.parse(uri);
  return listTraceFiles([scheme === PAGE_SCHEME ? parsePageAddress(uri).file : fsPath]);
}
