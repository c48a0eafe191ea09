/** What the chosen sources say of a dataset. */
import type { Detector } from "../../review/detector";
import { gather, type Gathered, type GatherInput } from "../../review/gather";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { runJob } from "../jobs/run-job";

interface SourcesInput extends GatherInput {
  /** It comes last, as it may load a model. */
  readonly askProbes: () => Promise<readonly Detector[]>;
  /** Whether a source that cannot be used is only listed among the refusals. Otherwise it stops the work. */
  readonly isLenient?: boolean;
}

export async function gatherSources(
  { askProbes, isLenient, ...input }: SourcesInput,
  task: TaskContext,
): Promise<Gathered> {
  const gathered = await (input.index ? gather(input, task) : runJob("gather", input, task));
  if (!isLenient && gathered.refusals.length > 0) throw new InputError(gathered.refusals.join("\n"));
  try {
    return { ...gathered, detectors: [...gathered.detectors, ...(await askProbes())] };
  } catch (error) {
    if (!isLenient || !(error instanceof InputError)) throw error;
    return { ...gathered, refusals: [...gathered.refusals, error.message] };
  }
}
