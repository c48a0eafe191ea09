import { loadSetup } from "../../../analysis/setup";
import type { CheckSettings } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";
import { buildOptions } from "./build-options";
import { summariseLens } from "./summaries";

export const checkSettings: RequestHandlerFn<typeof CheckSettings> = async ({ lens }, settings) =>
  summariseLens(await lens.downloading((host) => loadSetup(buildOptions(settings), host)));
