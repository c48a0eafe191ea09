import type { FindPage } from "../../../protocol/files";
import type { RequestHandlerFn } from "../context";
import { buildPageUri } from "./pages";

export const findPage: RequestHandlerFn<typeof FindPage> = async ({ files }, { uri, line, column }) => {
  const { index, source } = await files.at(uri).whole();
  return index.length > 0 ? buildPageUri(source.path, index.ids[index.numberAt({ line, column })]) : null;
};
