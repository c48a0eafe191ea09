import type { AwaitQuestion } from "../../../protocol/files";
import { Unmapped } from "../../../traces/mapping";
import type { RequestHandlerFn } from "../context";

export const awaitQuestion: RequestHandlerFn<typeof AwaitQuestion> = ({ files }, { uri }) =>
  files
    .at(uri)
    .whole()
    .then(
      () => null,
      // The list shows any other failure.
      (error: unknown) => (error instanceof Unmapped ? error.question : null),
    );
