import { Command, Option } from "commander";
import { describeFields, lensSchema } from "../../api/front-end";
import { addFields } from "../options";

export const lspCommand = new Command("lsp")
  .description("run the language server on stdio")
  // Language clients add these to whatever command they are given.
  .addOption(new Option("--stdio").hideHelp())
  .addOption(new Option("--clientProcessId <pid>").hideHelp());

const values = addFields(lspCommand, describeFields(lensSchema));

lspCommand.action(async () => {
  const { serve } = await import("../../server/server");
  serve({ ...lensSchema.parse(values), workspaceFolder: process.cwd() });
});
