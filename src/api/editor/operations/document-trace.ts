import { URI } from "vscode-uri";
import { type GetDocumentTrace, PAGE_SCHEME } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";
import { parsePageAddress } from "../files/pages";

export const getDocumentTrace: RequestHandlerFn<typeof GetDocumentTrace> = async ({ documents, session }, { uri }) => {
  session.blindGuard.check();
  const { scheme, fsPath } = URI.parse(uri);
  const { trace } = await documents.requireReading(uri).source;
  return { trace, file: scheme === PAGE_SCHEME ? parsePageAddress(uri).file : fsPath };
};
