import { notingBrokenRows } from "../../../analysis/broken-rows";
import { adoptTrained, planTraining } from "../../../analysis/fine-tuning/run";
import { writeFineTuning as write } from "../../../analysis/fine-tuning/write";
import type { AdoptFineTuning, PlanFineTuning, WriteFineTuning } from "../../../protocol/fine-tuning";
import { InputError } from "../../../store/errors";
import type { Context, RequestHandlerFn } from "../context";
import { openSets } from "./sets";

/** The server is told of a workspace's folder only where it is trusted. */
function trustedFolder({ lens }: Context): string {
  const { workspaceFolder } = lens.options;
  if (!workspaceFolder) throw new InputError("Open a folder, and trust it: fine-tuning runs Python there.");
  return workspaceFolder;
}

export const writeFineTuning: RequestHandlerFn<typeof WriteFineTuning> = async (context, params, signal) => {
  const { client, files, lens } = context;
  trustedFolder(context);
  const sets = await openSets(files, params);
  const input = { ...params, lens: lens.buildLensOptions(params.lens), sets };
  return notingBrokenRows(await client.withProgress(signal, (task) => write(input, lens.buildHost(task), task)), sets);
};

export const planFineTuning: RequestHandlerFn<typeof PlanFineTuning> = async (context, { folder, python }) =>
  planTraining(folder, python, trustedFolder(context));

export const adoptFineTuning: RequestHandlerFn<typeof AdoptFineTuning> = (context, { folder }) =>
  context.lens.downloading((host) => adoptTrained(folder, trustedFolder(context), host));
