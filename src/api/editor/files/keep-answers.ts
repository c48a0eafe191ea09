import { storeMapping } from "../../../lenses/workspace";
import type { KeepAnswers } from "../../../protocol/files";
import { checked } from "../../../store/json";
import { mappingSchema } from "../../../traces/mapping";
import type { RequestHandlerFn } from "../context";

export const keepAnswers: RequestHandlerFn<typeof KeepAnswers> = async ({ files, lens }, { uri, answers }) => {
  const open = files.at(uri);
  const mapping = checked(
    Object.fromEntries(Object.entries(answers).map(([key, answer]) => [key, answer ?? undefined])),
    mappingSchema,
    "That was not saved",
  );
  const kept = await storeMapping(open.path, lens.options.workspaceFolder, mapping);
  await open.reopen();
  return kept;
};
