import { type Command, Option } from "commander";
import { Analyser, type AnalyserHost, type AnalyserOptions } from "../analysis/analyser";
import { openNeuronpedia, readDescriptions } from "../analysis/descriptions/sources";
import { describeAuroc, describeBackend } from "../analysis/wording";
import { DEVICE_CHOICES, PRECISIONS } from "../engine/devices";
import { noteSource } from "../sources/source";
import type { EngineState } from "../engine/device-selector";
import { EnginePool } from "../engine/pool";
import { lensInput } from "../session/inputs";
import { UsageError } from "../store/errors";
import type { DownloadHost } from "../store/hub/repository";
import { formatBytes } from "../store/units";
import { note, showProgress } from "./terminal";
import { collect } from "./trace-options";

export interface LensOptions extends Pick<AnalyserOptions, "lens" | "model" | "sae" | "device" | "precision" | "vllm"> {
  readonly adapter?: string[];
  readonly hook?: string[];
  readonly probe?: string[];
}

export function withLensOptions(command: Command): Command {
  return command
    .optionsGroup("Lens options (by default, the bundled lens and its probes):")
    .option("--probe <file|name>", "a probe's file, or a bundled probe's name (repeatable)", collect)
    .option("--lens <name>", 'a preset, or a lens from tracescope.json: see "tracescope lenses"')
    .option("--model <id|folder>", "a Hugging Face checkpoint")
    .option("--adapter <id|folder>", "a PEFT LoRA adapter (repeatable, applied in order)", collect)
    .option("--sae <id|path>", 'an SAE: owner/repo/path, a folder, a file, or "bundled"')
    .option("--hook <name>", "where the model is read, such as blocks.15.hook_resid_post", collect)
    .addOption(new Option("--device <name>", "where the model runs").choices(DEVICE_CHOICES).default("auto"))
    .addOption(
      new Option("--precision <name>", "fast takes 16-bit products on a GPU, within a few percent")
        .choices(PRECISIONS)
        .default("exact"),
    )
    .option("--vllm <url>", lensInput.vllm.description);
}

export function buildAnalyserOptions({
  lens,
  model,
  adapter,
  hook = [],
  sae,
  device,
  precision,
  vllm,
  probe,
}: LensOptions): AnalyserOptions {
  if (hook.length > 1) throw new UsageError("Only export takes --hook more than once.");
  return {
    lens,
    model,
    adapters: adapter,
    hook: hook.at(0),
    sae,
    device,
    precision,
    vllm,
    probes: probe,
    workspaceFolder: process.cwd(),
  };
}

/** Whoever runs a command agrees to the downloads that it needs, so each is announced and no question is asked. */
export const DOWNLOADS: DownloadHost = {
  approve: ({ name, bytes, folder }) =>
    Promise.resolve(note(`Downloading ${name} (${formatBytes(bytes)}) to ${folder}. Ctrl+C stops it.`)),
  onProgress: showProgress,
};

/** Says what is downloaded, and where the model runs once a device has been checked, or where that is not what was asked for. */
export function announcingHost(): AnalyserHost {
  let hasChecked = false;
  const onEngineState = (state: EngineState) => {
    hasChecked ||= state.phase === "checking";
    if (state.phase !== "ready") return;
    if (hasChecked || state.isFallback) note(`Running on ${describeBackend(state)}. ${state.reason}`);
    if (state.estimate) note(state.estimate);
  };
  return { ...DOWNLOADS, engines: new EnginePool(), onEngineState, onNotice: note, onInfo: note };
}

export async function withAnalyser<Result>(
  options: AnalyserOptions,
  use: (analyser: Analyser) => Promise<Result>,
): Promise<Result> {
  const analyser = await Analyser.open(options, announcingHost());
  noteSource(analyser.source).forEach((message) => note(message));
  for (const probe of analyser.probes) if (probe.isTransfer) note(`${probe.name} is ${describeAuroc(probe)}.`);
  try {
    await openNeuronpedia(analyser.lens);
    for (const { file, line = 0, message } of await readDescriptions(analyser.lens, options.workspaceFolder))
      note(`${file}: line ${line + 1}: ${message}`);
    return await use(analyser);
  } finally {
    analyser.dispose();
  }
}
