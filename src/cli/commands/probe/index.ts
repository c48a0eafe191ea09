import { Command } from "commander";
import { importCommand } from "./import";

export const probeCommand = new Command("probe").description("train, evaluate, sweep, compare and import probes");

for (const command of [importCommand]) probeCommand.addCommand(command);
