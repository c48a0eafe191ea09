import { Uri, window } from "vscode";
import type { ChoicesInput, ChoicesSummary } from "../../operations/choices/spec";
import type { Behaviour } from "../operations/behaviour";
import { askForQuestions, placeOutput } from "./respondent";

export const askingChoices: Behaviour<ChoicesInput, ChoicesSummary> = {
  start: (_, found) => askForQuestions("Choose a File of Questions with Choices", found),
  prepare: (_, values) => Promise.resolve(placeOutput(values)),
  async finish(_, { result: { output } }) {
    if (output !== undefined) await window.showTextDocument(Uri.file(output));
  },
};
