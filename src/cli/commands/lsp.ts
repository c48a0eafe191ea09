import { Command, Option } from "commander";
import { buildAnalyserOptions, type LensOptions, withLensOptions } from "../lens-options";

const command = new Command("lsp")
  .description("run the language server on stdio")
  // Language clients add these to whatever command they are given.
  .addOption(new Option("--stdio").hideHelp())
  .addOption(new Option("--clientProcessId <pid>").hideHelp());

export const lspCommand = withLensOptions(command).action(async (options: LensOptions) => {
  const { serve } = await import("../../server/server");
  serve(buildAnalyserOptions(options));
});
