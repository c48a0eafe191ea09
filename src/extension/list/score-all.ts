import { commands } from "vscode";
import { warn } from "../dialogs/messages";
import { lensSummary } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";
import { tellWritten } from "../reading/share";

export const scoring: Behaviour = {
  async start(services, found) {
    if ((await lensSummary(services)).probes.length > 0) return found;
    warn("This lens has no probe to score the traces with.", {
      "Train a Probe": () => commands.executeCommand("tracescope.trainProbe"),
      "Add a Probe…": () => commands.executeCommand("tracescope.addProbe"),
      "Choose a Lens…": () => commands.executeCommand("tracescope.chooseLens"),
    });
    return undefined;
  },
  finish: tellWritten,
};
