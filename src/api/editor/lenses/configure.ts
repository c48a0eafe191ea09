import type { Configure } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";
import { buildOptions } from "./lens-manager";

export const configure: RequestHandlerFn<typeof Configure> = ({ lens, documents, files }, settings) => {
  lens.change(buildOptions(settings));
  files.scores.clear();
  documents.readAgain();
  return Promise.resolve();
};
