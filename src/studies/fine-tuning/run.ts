import path from "node:path";
import { defineOperation, InputError, UsageError } from "../../api";
import { CONFIGURATION_FILE, DEFAULT_PYTHON, type FineTuneInput, spec } from "./spec";
import { adoptTrained, planTraining, train } from "./train";
import { describeSize, view } from "./view";
import { writeFineTuning } from "./write";

export const fineTune = defineOperation(spec, view, async (session, input, task) => {
  const { files, python = DEFAULT_PYTHON, stage } = input;
  // The editor names a workspace's folder only where it is trusted.
  const { workspaceFolder } = session;
  if (!workspaceFolder) throw new InputError("Open a folder, and trust it: fine-tuning runs Python there.");
  const isWritten = path.basename(files[0]) === CONFIGURATION_FILE;
  if (isWritten) refuseSettings(input);
  const place = isWritten ? path.dirname(files[0]) : input.out;
  if (place === undefined) throw new UsageError("Name a new folder with --out. The lens is named after it.");
  const folder = path.resolve(place);

  const size = isWritten ? undefined : await writeFineTuning(session, input, { folder, workspaceFolder }, task);
  if (size) task.onInfo(describeSize(size));
  if (!input.run) return { folder, lens: null, size };
  if (stage !== "adopt") {
    const plan = await planTraining(folder, python, workspaceFolder, task);
    if (stage === "plan") return { folder, lens: null, size, plan };
    await train(folder, plan, task);
  }
  return { folder, lens: await adoptTrained(folder, workspaceFolder, task), size };
});

function refuseSettings({ files, run, ...others }: FineTuneInput): void {
  const settings = { ...others, python: undefined, stage: undefined };
  if (files.length > 1 || !run || Object.values<unknown>(settings).some((value) => value !== undefined))
    throw new UsageError(
      `A ${CONFIGURATION_FILE} runs as it is, and takes only --python. Edit it to change a setting.`,
    );
}
