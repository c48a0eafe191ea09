import type { Analyser } from "../../../analysis/analyser";
import { InputError } from "../../../store/errors";
import type { TaskContext } from "../../../store/progress";
import type { Context } from "../context";

/**
 * Runs long work on the lens in use, behind a progress bar. The lens is loaded again whenever a probe or a setting
 * changes. The work then starts again, which costs little, as what it has read is in the cache.
 */
export async function withAnalyser<Result>(
  { client, lens }: Context,
  request: AbortSignal,
  work: (analyser: Analyser, task: TaskContext) => Promise<Result>,
): Promise<Result> {
  const chosen = lens.options.lens;
  lens.forgetRefusal();
  for (;;) {
    const { signal } = lens;
    try {
      const { analyser } = await lens.open();
      return await client.withProgress(AbortSignal.any([request, signal]), (task) => work(analyser, task));
    } catch (error) {
      if (request.aborted || lens.signal === signal) throw error;
      if (lens.options.lens !== chosen)
        throw new InputError("The lens was changed before the work was done. Run the command again.");
    }
  }
}
