import { judgeTraces as run } from "../../../analysis/ask/judge-traces";
import { withRespondent } from "../../../analysis/ask/open-respondent";
import { listTraceFiles } from "../../../analysis/outputs";
import { chosenRubric } from "../../../ask/judges/rubric";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import type { JudgeTraces } from "../../../protocol/asking";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";

export const judgeTraces: RequestHandlerFn<typeof JudgeTraces> = async (context, input, signal) => {
  const { client, files, lens, results } = context;
  const { file, limit, endpoint, destination } = input;
  const rubric = await chosenRubric(input);
  const [whole] = await openSets(files, { files: [file] });
  const set = { ...whole, traces: whole.traces.slice(0, limit) };
  const judged = await client.withProgress(signal, (task) =>
    withRespondent(endpoint ? { endpoint } : { lens: lens.options }, lens.buildHost(task), (respondent) =>
      run(
        respondent,
        { set, rubric, destination, approve: client.approveReplacement, inputs: listTraceFiles([input.rubric]) },
        task,
      ),
    ),
  );
  // A blind review may have begun in the meantime.
  files.blindGuard.check();
  return results.keep({ kind: "judged", judged: notingBrokenRows(judged, [set]) }, [set]);
};
