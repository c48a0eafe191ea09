import { listLenses as list } from "../../../analysis/lens-list";
import type { ListLenses } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";

export const listLenses: RequestHandlerFn<typeof ListLenses> = ({ lens }) => list(lens.options.workspaceFolder);
