import { Command } from "commander";
import { compareCommand } from "./compare";
import { importCommand } from "./import";
import { sweepCommand } from "./sweep";
import { trainCommand } from "./train";

export const probeCommand = new Command("probe").description("train, evaluate, sweep, compare and import probes");

for (const command of [trainCommand, sweepCommand, compareCommand, importCommand]) probeCommand.addCommand(command);
