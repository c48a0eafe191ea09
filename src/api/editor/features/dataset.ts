import { URI } from "vscode-uri";
import type { InDataset } from "../../../protocol/features";
import { PAGE_SCHEME } from "../../../protocol/lsp";
import { parsePageAddress } from "../files/pages";

/** The trace file that a question about a document is put to: a page's own, or else the one that the editor names. */
export function resolveDatasetUri(uri: string, { dataset }: InDataset): string | undefined {
  return uri.startsWith(`${PAGE_SCHEME}:`) ? URI.file(parsePageAddress(uri).file).toString() : dataset;
}
