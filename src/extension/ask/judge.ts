import path from "node:path";
import { window } from "vscode";
import type { JudgeInput } from "../../operations/judge/spec";
import { formatQuantity } from "../../protocol/wording";
import { separator } from "../dialogs/actions";
import { askForFile } from "../dialogs/files";
import type { Behaviour } from "../operations/behaviour";
import { findOperation } from "../operations/catalog";
import { approveEndpoint, createRespondentRow, placeOutput } from "./respondent";

export const judging: Behaviour<JudgeInput> = {
  async start(_, found) {
    const rubric = await chooseRubric({});
    return rubric && { ...found, ...rubric };
  },

  fields: (services) => ({
    rubric: {
      label: "Rubric",
      show: ({ rubric = "", question }) => question ?? path.basename(rubric),
      ask: chooseRubric,
    },
    endpoint: createRespondentRow<Partial<JudgeInput>>(
      services,
      "Judged by",
      ({ endpoint }) => endpoint !== undefined,
      (endpoint) => ({ endpoint }),
    ),
  }),

  prepare(services, values) {
    const { file = "", limit } = values;
    const what = `the text of ${limit ? `up to ${formatQuantity(limit, "trace")}` : "every trace"} in ${path.basename(file)}`;
    return approveEndpoint(services, placeOutput(values), what);
  },
};

async function chooseRubric({ question: earlier }: Partial<JudgeInput>): Promise<Partial<JudgeInput> | undefined> {
  const [typed, filed] = [{ label: "$(edit) Type a question…" }, { label: "$(file) A rubric file…" }];
  const { choices = [] } = findOperation("judge").fields.find(({ key }) => key === "rubric") ?? {};
  const bundled = choices.map(({ label, detail }) => ({ label, description: detail }));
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
