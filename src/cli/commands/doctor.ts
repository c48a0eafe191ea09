import { Command } from "commander";
import { setUpCuda } from "../../analysis/cuda-setup";
import { describeDiagnosis, diagnose } from "../../analysis/doctor";
import { showControls } from "../../protocol/wording";
import { buildAnalyserOptions, DOWNLOADS, type LensOptions, withLensOptions } from "../lens-options";
import { note, print, printJson, showProgress } from "../terminal";

const command = new Command("doctor")
  .description("show versions and caches, and check every device again")
  .option("--cuda", "first download onnxruntime's CUDA provider, once")
  .option("--json", "print one JSON object");

export const doctorCommand = withLensOptions(command).action(
  async (options: LensOptions & { json?: boolean; cuda?: boolean }) => {
    if (options.cuda) note(await setUpCuda(DOWNLOADS));
    const diagnosis = await diagnose(buildAnalyserOptions(options), { onProgress: showProgress });
    if (options.json) printJson(diagnosis);
    else print(showControls(describeDiagnosis(diagnosis)));
  },
);
