import type { Command } from "commander";
import { type AnalyserOptions, pickEnvironment } from "../../../analysis/analyser";
import { buildAnalyserOptions, type LensOptions } from "../../lens-options";
import { collect } from "../../trace-options";

export interface VersusOptions {
  readonly versusAdapter?: string[];
  readonly versusLens?: string[];
}

export function withVersusOptions(command: Command): Command {
  return command
    .option("--versus-adapter <id|folder>", "also use the lens with this adapter added (repeatable)", collect)
    .option("--versus-lens <name>", "also use this lens of the same base model (repeatable)", collect);
}

/** The probes may be of different hooks, so only the first fills in what the lens options leave out. */
export function getLenses(options: LensOptions & VersusOptions): AnalyserOptions[] {
  const isNamed = options.lens ?? options.sae ?? (options.model && options.hook);
  const base = buildAnalyserOptions({ ...options, probe: isNamed ? undefined : options.probe?.slice(0, 1) });
  return [
    base,
    ...(options.versusAdapter ?? []).map((adapter) => ({ ...base, addedAdapters: [adapter] })),
    ...(options.versusLens ?? []).map((lens) => ({ ...pickEnvironment(base), lens })),
  ];
}
