import type { AnalyserOptions } from "../../../analysis/analyser";
import { DEVICE_CHOICES, PRECISIONS } from "../../../engine/devices";
import type { LensSettings } from "../../../protocol/lsp";
import { InputError } from "../../../store/errors";

export function buildOptions(settings: LensSettings): AnalyserOptions {
  const device = parseChoice("device", settings.device, DEVICE_CHOICES);
  const precision = parseChoice("precision", settings.precision ?? "exact", PRECISIONS);
  return { ...settings, device, precision, yieldsToDump: true };
}

function parseChoice<Choice extends string>(name: string, given: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === given);
  if (!choice) throw new InputError(`The ${name} "${given}" is none of ${choices.join(", ")}.`);
  return choice;
}
