import type { OpenTraceFile } from "../../../protocol/files";
import { InputError } from "../../../store/errors";
import { getDump } from "../../../traces/dumps/dump";
import { Unmapped } from "../../../traces/mapping";
import type { RequestHandlerFn } from "../context";

export const openTraceFile: RequestHandlerFn<typeof OpenTraceFile> = async ({ files }, { uri, insist }) => {
  const open = files.at(uri);
  await (insist && open.state === "stopped" ? open.reopen() : open.refresh());
  try {
    const { file } = await open.current();
    if (!insist && !open.isListed && !file.index.isPlainlyTraces) return false;
    const [{ name, mapping }] = file.index.members;
    const fault = file.index.problems.find(({ decodingFault }) => decodingFault)?.decodingFault;
    if (insist && fault && name === undefined && mapping.encoding === undefined) return { fault };
    const dump = getDump(file.firstTrace);
    const isUnnamed = dump && dump.hooks?.length !== dump.widths.length;
    if (insist && isUnnamed && dump.hooks?.join() === mapping.dumpHooks?.join())
      return { dump: { hooks: dump.widths.length, lacks: "hooks" } };
  } catch (error) {
    if (!insist && error instanceof InputError) return false;
    if (error instanceof Unmapped) return error.question;
    throw error;
  }
  await files.list(uri);
  return true;
};
