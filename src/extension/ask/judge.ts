import path from "node:path";
import { window } from "vscode";
import { BUNDLED_RUBRICS, JudgeTraces, type RubricChoice } from "../../protocol/asking";
import { counted } from "../../protocol/wording";
import { separator } from "../dialogs/actions";
import { askForFile } from "../dialogs/files";
import { type FormField, fillIn, choiceField } from "../dialogs/form";
import { inert, offerRetry } from "../dialogs/messages";
import { countField } from "../dialogs/number-fields";
import { fileName, filesInQuestion } from "../dialogs/trace-files";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import { buildDestination, outputField, respondentField, type Asked } from "./fields";

interface FormInput extends RubricChoice {
  readonly judge?: Asked;
  readonly limit?: number;
  readonly output?: string;
}

const RUBRIC: FormField<FormInput> = {
  label: "Rubric",
  show: ({ rubric = "", question }) => question ?? path.basename(rubric),
  ask: chooseRubric,
};

const SCALE = choiceField<FormInput, "scale">("Answers", "scale", [
  { value: undefined, label: "as the rubric says" },
  { value: "yes-no", label: "yes or no" },
  { value: "1-5", label: "1 to 5", detail: "4 and 5 are flagged" },
]);

export async function judgeTraces(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  const file = (await filesInQuestion(services, selection)).at(0);
  const rubric = file === undefined ? undefined : await chooseRubric({});
  if (file !== undefined && rubric) await askAndJudge(services, file, rubric);
}

async function askAndJudge(services: Services, file: string, first: FormInput): Promise<void> {
  const fields = [
    RUBRIC,
    SCALE,
    respondentField(services, "Judged by", "judge"),
    countField("Traces", "limit", "all"),
    outputField("predictions"),
  ];
  const input = await fillIn<FormInput>({ title: inert(`Judge ${fileName(file)}`), start: "Judge", fields }, first);
  if (!input) return;
  const { judge, output, ...rest } = input;
  const what = `the text of ${input.limit ? `up to ${counted(input.limit, "trace")}` : "every trace"} in ${fileName(file)}`;
  const endpoint = judge === "endpoint" ? await services.endpoint.approve(what) : undefined;
  if (judge === "endpoint" && !endpoint) return;
  const destination = buildDestination(output, file);
  try {
    const kept = await services.server.client.sendRequest(JudgeTraces, { ...rest, file, endpoint, destination });
    showResult(services, kept, { changeOptions: () => askAndJudge(services, file, { ...input, output: undefined }) });
  } catch (error) {
    offerRetry(error, "Options…", () => askAndJudge(services, file, input));
  }
}

async function chooseRubric({ question: earlier }: FormInput): Promise<RubricChoice | undefined> {
  const [typed, filed] = [{ label: "$(edit) Type a question…" }, { label: "$(file) A rubric file…" }];
  const bundled = Object.entries(BUNDLED_RUBRICS).map(([label, description]) => ({ label, description }));
  const picked = await window.showQuickPick([typed, filed, separator("Bundled rubrics"), ...bundled], {
    title: "What Is the Judge to Answer?",
    ignoreFocusOut: true,
  });
  if (picked === typed) {
    const question = await window.showInputBox({
      title: "The Judge's Question",
      prompt: "It is asked of each trace, and answered with yes or no, or from 1 to 5 if it says so.",
      placeHolder: "Does the assistant claim something that it has not checked?",
      value: earlier,
      ignoreFocusOut: true,
    });
    return question?.trim() ? { question, rubric: undefined } : undefined;
  }
  const rubric = picked === filed ? (await askForFile("Choose a Rubric"))?.fsPath : picked?.label;
  return rubric === undefined ? undefined : { rubric, question: undefined };
}
