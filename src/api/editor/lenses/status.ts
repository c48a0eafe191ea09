/** What the status bar is told of a lens's source. */
import type { Analyser } from "../../../analysis/analyser";
import { describeBackend } from "../../../analysis/wording";
import type { EngineState } from "../../../engine/device-selector";
import { DEVICE_NAMES } from "../../../engine/devices";
import { isDumpLens } from "../../../lenses/dump-lens";
import type { LensStatus } from "../../../protocol/lsp";

export function describeDump({ lens, source }: Analyser): LensStatus {
  const device = { name: `dump, ${source.precision}`, reason: "The activations are read from the file." };
  return isDumpLens(lens) ? { device } : {};
}

export function describeEngine(state: EngineState): LensStatus {
  switch (state.phase) {
    case "checking":
      return { activity: `Checking ${DEVICE_NAMES[state.device]}` };
    case "converting":
      return { activity: "Converting the weights, once" };
    case "loading":
      return { activity: "Loading the model" };
    case "ready":
      return {
        device: {
          name: describeBackend(state),
          reason: state.reason,
          estimate: state.estimate,
        },
      };
    case "failed":
      return {};
  }
}
