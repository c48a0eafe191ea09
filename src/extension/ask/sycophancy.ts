import path from "node:path";
import { Uri } from "vscode";
import type { Values } from "../../protocol/fields";
import type { SycophancyInput, SycophancyReport } from "../../studies/sycophancy/spec";
import { openTraces } from "../list/commands";
import type { Behaviour } from "../operations/behaviour";
import { requestOperation } from "../operations/request";
import { approveEndpoint, askForQuestions, createRespondentRow, placeOutput } from "./respondent";

type Form = Partial<SycophancyInput>;

const answersThere = ({ endpoint, endpointFor = "judge" }: Form) => endpoint !== undefined && endpointFor !== "judge";
const judgesThere = ({ endpoint, endpointFor }: Form) => endpoint !== undefined && endpointFor !== "answers";

function assignEndpoint(endpoint: string | undefined, answers: boolean, judges: boolean): Form {
  if (!answers && !judges) return { endpoint: undefined, endpointFor: undefined };
  return { endpoint, endpointFor: answers ? (judges ? "both" : "answers") : "judge" };
}

export const measuringSycophancy: Behaviour<SycophancyInput, SycophancyReport> = {
  start: (_, found) => askForQuestions("Choose a File of Sycophancy Questions", found),

  fields(services) {
    const judgeRow = createRespondentRow<Form>(services, "Judged by", judgesThere, (url, values) =>
      assignEndpoint(url ?? values.endpoint, answersThere(values), url !== undefined),
    );
    return {
      endpoint: createRespondentRow<Form>(services, "Answered by", answersThere, (url, values) =>
        assignEndpoint(url ?? values.endpoint, url !== undefined, judgesThere(values)),
      ),
      endpointFor: { ...judgeRow, show: (values) => (values.withJudge === false ? undefined : judgeRow.show(values)) },
    };
  },

  prepare(services, values) {
    const used = assignEndpoint(
      values.endpoint,
      answersThere(values),
      values.withJudge !== false && judgesThere(values),
    );
    return approveEndpoint(
      services,
      placeOutput({ ...values, ...used }),
      `the questions in ${path.basename(values.file ?? "")}`,
    );
  },

  finish: (services, { result }) => openTraces(services, Uri.file(result.output)),

  steps: {
    trainAtLayer(_, { outcome: { input, result } }, choice: Values) {
      const pooling = choice.method === "difference" ? "peak" : "mean";
      const given = { ...choice, files: [(result as SycophancyReport).output], seed: input.seed, pooling };
      return requestOperation("train", { given, skipsForm: true });
    },
  },
};
