import type { SampleFields } from "../../../protocol/files";
import type { RequestHandlerFn } from "../context";

export const sampleFields: RequestHandlerFn<typeof SampleFields> = async ({ files }, { uri }) => {
  files.blindGuard.check();
  return (await files.at(uri).unchecked()).sampleFields();
};
