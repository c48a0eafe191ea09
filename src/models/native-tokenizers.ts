/** The library's own types do not compile, so they stay out of every file that our declarations import. */
import { inspect } from "node:util";
import { InputError } from "../store/errors";
import { adviseOnNativeFailure } from "../store/native-code";

export function importTokenizers() {
  return import("tokenizers").catch((error: unknown) => {
    // The library gives the system's own error as the cause of a cause.
    const advice = adviseOnNativeFailure(inspect(error, { depth: null }));
    throw advice ? new InputError(advice) : error;
  });
}
