import type { Configure } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";
import { buildOptions } from "./build-options";

export const configure: RequestHandlerFn<typeof Configure> = ({ lens }, settings) => {
  lens.change(buildOptions(settings));
  return Promise.resolve();
};
