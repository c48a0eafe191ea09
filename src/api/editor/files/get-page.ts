import type { GetPage } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";

export const getPage: RequestHandlerFn<typeof GetPage> = async ({ files }, { uri }) => {
  const { text, headings } = (await files.page(uri)).page;
  return { text, headings };
};
