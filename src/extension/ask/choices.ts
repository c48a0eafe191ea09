import { Uri, window } from "vscode";
import { AskChoices } from "../../protocol/continuing";
import { counted } from "../../protocol/wording";
import { askForFile } from "../dialogs/files";
import { fillIn } from "../dialogs/form";
import { inert, tell, warn } from "../dialogs/messages";
import { fileName } from "../dialogs/trace-files";
import type { Services } from "../services";
import { buildDestination, outputField } from "./fields";

export async function askChoices({ server }: Services, given?: unknown): Promise<void> {
  const title = "Choose a File of Questions with Choices";
  const file = (given instanceof Uri ? given : await askForFile(title))?.toString();
  if (!file) return;
  const form = {
    title: inert(`Ask the Questions in ${fileName(file)}`),
    start: "Ask",
    fields: [outputField("answers")],
  };
  const input = await fillIn(form, {});
  if (!input) return;
  const destination = buildDestination(input.output, file);
  const { traces, answered, problems } = await server.client.sendRequest(AskChoices, { file, destination });
  await window.showTextDocument(Uri.parse(traces));
  const done = `${fileName(traces)} has the log-probabilities for ${counted(answered, "question")}.`;
  if (problems.length === 0) tell(done);
  else warn(`Left out: ${counted(problems.length, "row")}. ${problems[0]} ${done}`);
}
