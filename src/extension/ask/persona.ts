import path from "node:path";
import { Uri } from "vscode";
import type { PersonaInput } from "../../studies/persona/spec";
import { askForFile, requireTrustedFolder } from "../dialogs/files";
import type { FormField } from "../dialogs/form";
import { pickOne } from "../dialogs/questions";
import { listLensChoices } from "../lenses/choose";
import { openTraces } from "../list/commands";
import type { Behaviour } from "../operations/behaviour";
import { requestOperation } from "../operations/request";
import type { Services } from "../services";
import { approveEndpoint, chooseRespondent, nameEndpoint } from "./respondent";

type Form = Partial<PersonaInput>;

/** The last run's values, so that after a crash or a cancel the same form takes it up again. */
const LAST_VALUES = "persona.values";

export const studyingPersona: Behaviour<PersonaInput> = {
  start({ state, choices }, found) {
    const fresh: Form = {
      lens: choices.settings.lens ?? "bundled",
      out: path.join(requireTrustedFolder(), "persona-run"),
    };
    const last = state.get<Form>(LAST_VALUES) ?? fresh;
    const versusLens = [...new Set([last.versusLens ?? [], found.versusLens ?? []].flat())];
    return Promise.resolve({ ...last, ...found, versusLens: versusLens.length > 0 ? versusLens : undefined });
  },

  fields: (services) => ({ judgeLens: createJudgeRow(services), foils: createFoilsRow(services) }),

  prepare(services, values) {
    services.state.set(LAST_VALUES, values);
    // Served models take the place of lenses, and need the endpoint whoever judges.
    const served = values.served && { endpoint: values.endpoint ?? "", versusLens: undefined };
    return approveEndpoint(services, { ...values, ...served }, "the questions and the models' answers");
  },

  steps: {
    openFile: (services, { outcome }, file: string) =>
      openTraces(services, Uri.file(path.join(String(outcome.input.out), path.basename(file)))),
    compareDirections(_, { outcome: { input } }) {
      const { out: folder, lens, versusLens } = input;
      return requestOperation("personaDirections", { given: { folder, lens, versusLens } });
    },
  },
};

function createJudgeRow(services: Services): FormField<Form> {
  return {
    label: "Judge",
    show: ({ judgeLens, endpoint, served }) =>
      judgeLens ?? (endpoint === undefined && !served ? "the base model" : (nameEndpoint(services) ?? "An endpoint")),
    async ask() {
      const base = { value: undefined, label: "The base model" };
      const chosen = await chooseRespondent(services, "Judge", [base, ...(await listLensChoices(services))]);
      return chosen && { judgeLens: chosen.local, endpoint: chosen.endpoint };
    },
  };
}

function createFoilsRow(services: Services): FormField<Form> {
  const file = { value: null, label: "$(folder-opened) A trace file…", detail: "Other replies to the harm questions" };
  return {
    label: "Foils",
    show({ protocols, foils, foilLens = "the judge" }) {
      if (protocols && !protocols.includes("own-or-foil")) return undefined;
      return foils === undefined ? `written by ${foilLens}` : path.basename(foils);
    },
    async ask() {
      const choices = [{ value: "", label: "The judge" }, file, ...(await listLensChoices(services))];
      const lens = await pickOne<string | null>("Who Writes the Foils", choices);
      if (lens !== null) return lens === undefined ? undefined : { foils: undefined, foilLens: lens || undefined };
      const foils = (await askForFile("Foils"))?.fsPath;
      return foils === undefined ? undefined : { foils, foilLens: undefined };
    },
  };
}
