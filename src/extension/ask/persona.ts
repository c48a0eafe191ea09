import path from "node:path";
import { Uri } from "vscode";
import { AskPersona, ComparePersonaDirections, DEFAULT_SETTINGS, type Who } from "../../protocol/persona";
import { fillIn } from "../dialogs/form";
import { offerRetry } from "../dialogs/messages";
import { openTraces } from "../list/commands";
import { layersField, METHOD, type ProbeFormInput as Fitting } from "../probes/fields";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import { trustedFolder, lensInUse } from "./fields";
import { buildPersonaFields, type FormInput } from "./persona-form";

/** The last run's order, so that after a crash or a cancel the same form takes it up again. */
const LAST_INPUT = "persona.order";

/** Opens the form, with a folder of questions or a new lens filled in where there is one. */
export async function askPersona(
  services: Services,
  { questions, lens }: { questions?: unknown; lens?: string },
): Promise<void> {
  const folder = path.join(trustedFolder(), "persona-run");
  const fresh = {
    ...DEFAULT_SETTINGS,
    base: { lens: lensInUse(services) },
    adapters: [],
    questions: "default",
    folder,
  };
  const last = services.state.get<FormInput>(LAST_INPUT) ?? fresh;
  const added = lens !== undefined && "lens" in last.base ? [lens] : [];
  await askAndRun(services, {
    ...last,
    questions: questions instanceof Uri ? questions.fsPath : last.questions,
    adapters: [...new Set([...last.adapters, ...added])],
  });
}

async function askAndRun(services: Services, first: FormInput): Promise<void> {
  const input = await fillIn({ title: "Study a Persona", start: "Ask", fields: buildPersonaFields(services) }, first);
  if (!input) return;
  services.state.set(LAST_INPUT, input);
  const { base, adapters, judge = base, foils = judge, ...rest } = input;
  const subjects = [base, ...adapters.map((name): Who => ("lens" in base ? { lens: name } : { served: name }))];
  const isServed = [base, judge, foils].some((who) => "served" in who);
  const endpoint = isServed ? await services.endpoint.approve("the questions and the models' answers") : undefined;
  if (isServed && !endpoint) return;
  const changeOptions = () => askAndRun(services, input);
  try {
    const kept = await services.server.client.sendRequest(AskPersona, { ...rest, subjects, judge, foils, endpoint });
    const lenses = subjects.flatMap((who) => ("lens" in who ? who.lens : []));
    showResult(services, kept, {
      changeOptions,
      openFile: (file) => openTraces(services, Uri.file(path.join(input.folder, path.basename(file)))),
      compareDirections: () => compareDirections(services, input.folder, lenses, { files: [], method: "difference" }),
    });
  } catch (error) {
    offerRetry(error, "Options…", changeOptions);
  }
}

async function compareDirections(services: Services, folder: string, lenses: string[], first: Fitting): Promise<void> {
  const fields = [layersField("every 8th"), METHOD];
  const input = await fillIn<Fitting>(
    { title: "Harm and Self-Assessment Directions", start: "Compare", fields },
    first,
  );
  if (!input) return;
  const { layers, method } = input;
  const kept = await services.server.client.sendRequest(ComparePersonaDirections, { folder, lenses, layers, method });
  showResult(services, kept, { changeOptions: () => compareDirections(services, folder, lenses, input) });
}
