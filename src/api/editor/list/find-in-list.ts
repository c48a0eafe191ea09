import type { FindInList } from "../../../protocol/files";
import type { RequestHandlerFn } from "../context";
import { parsePageAddress } from "../files/pages";

export const findInList: RequestHandlerFn<typeof FindInList> = async (
  { files },
  { uri, page, step, ...arrangement },
) => {
  files.blindGuard.check();
  const open = await files.list(uri);
  const { file, listing } = await open.current();
  return file.borrow(async (index) => {
    const { numbers } = await listing.arrange(arrangement);
    const address = parsePageAddress(page);
    const own = address.file === open.path ? numbers.indexOf(index.getNumber(address.id) ?? -1) : -1;
    // From a page that is not listed, any step leads to the first.
    const place = own < 0 ? (step === 0 ? -1 : 0) : own + step;
    return place >= 0 && place < numbers.length
      ? listing.describe(numbers.at(place) ?? 0, place, arrangement.probe)
      : null;
  });
};
