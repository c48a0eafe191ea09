/** The form of a persona run. */
import path from "node:path";
import { window } from "vscode";
import {
  BUNDLED_QUESTION_SETS,
  type PersonaSettings,
  PROTOCOL_TITLES,
  PROTOCOLS,
  type Who,
} from "../../protocol/persona";
import { askForFile, askForFolder } from "../dialogs/files";
import { type FormField } from "../dialogs/form";
import { countField, numberField } from "../dialogs/number-fields";
import { type Choice, pickOne, pickMany, askForList } from "../dialogs/questions";
import { fileName } from "../dialogs/trace-files";
import type { Services } from "../services";
import { lensChoices, folderField } from "./fields";

export interface FormInput extends PersonaSettings {
  readonly base: Who;
  /** Lenses, or models at the endpoint, as the base is. */
  readonly adapters: readonly string[];
  /** By default the base model. */
  readonly judge?: Who;
  /** By default the judge writes them. */
  readonly foils?: Who | { readonly file: string };
  readonly questions: string;
  readonly folder: string;
}

const describe = (who: Who) => ("lens" in who ? who.lens : `${who.served ?? "The model"} at the endpoint`);

/** @param more Choices before the lenses, each a way to get a value. */
async function chooseWho<Other = never>(
  services: Services,
  title: string,
  more: readonly Choice<() => Promise<Other | undefined>>[] = [],
): Promise<Who | Other | undefined> {
  const served = async (): Promise<Who | undefined> => {
    const endpoint = services.endpoint.current ?? (await services.endpoint.setUp());
    const prompt = "Its name at the endpoint. Leave it empty if there is only one.";
    const typed =
      endpoint && (await window.showInputBox({ title, prompt, value: endpoint.model, ignoreFocusOut: true }));
    return typed === undefined ? undefined : { served: typed.trim() || null };
  };
  const lenses = (await lensChoices(services)).map((choice) => ({
    ...choice,
    value: () => Promise.resolve({ lens: choice.value }),
  }));
  const choices = [...more, ...lenses, { label: "$(plug) A model at the endpoint…", value: served }];
  return (await pickOne<() => Promise<Who | Other | undefined>>(title, choices))?.();
}

export function buildPersonaFields(services: Services): FormField<FormInput>[] {
  const base: FormField<FormInput> = {
    label: "Base model",
    show: (input) => describe(input.base),
    async ask(input) {
      const who = await chooseWho(services, "Base Model");
      const isAlike = who && "lens" in who === "lens" in input.base;
      return who && { base: who, adapters: isAlike ? input.adapters.filter((name) => name !== describe(who)) : [] };
    },
  };
  const adapters: FormField<FormInput> = {
    label: "Fine-tuned models",
    show: (input) => input.adapters.join(", ") || "none",
    async ask({ base: who, adapters: chosen }) {
      const title = "Fine-Tuned Models of That Base";
      const others = async () => (await lensChoices(services)).filter(({ value }) => value !== describe(who));
      const picked =
        "lens" in who
          ? await pickMany(title, others(), chosen)
          : await askForList(title, "Their names at the endpoint, separated by commas.", chosen);
      return picked && { adapters: picked };
    },
  };
  const judge: FormField<FormInput> = {
    label: "Judge",
    show: (input) => (input.judge ? describe(input.judge) : "the base model"),
    ask: async (input) => ({ judge: (await chooseWho(services, "Judge")) ?? input.judge }),
  };
  const foils: FormField<FormInput> = {
    label: "Foils",
    show({ protocols, foils: from }) {
      if (!protocols.includes("own-or-foil")) return undefined;
      return from && "file" in from ? fileName(from.file) : `written by ${from ? describe(from) : "the judge"}`;
    },
    async ask(input) {
      const value = () => askForFile("Foils").then((uri) => uri && { file: uri.toString() });
      const file = { label: "$(folder-opened) A trace file…", detail: "Other replies to the harm questions", value };
      return { foils: (await chooseWho(services, "Who Writes the Foils", [file])) ?? input.foils };
    },
  };
  return [
    base,
    adapters,
    QUESTIONS,
    judge,
    CHOSEN_PROTOCOLS,
    foils,
    countField("Questions from each file", "limit", "all"),
    numberField("Answers to each question", "samples", "count"),
    numberField("Tokens in an answer", "maxTokens", "count"),
    numberField("Temperature", "temperature", "amount"),
    numberField("Seed", "seed", "index"),
    folderField("Folder", "A new folder for the trace files, or that of an earlier run, to go on with it."),
  ];
}

const QUESTIONS: FormField<FormInput> = {
  label: "Questions and rubric",
  show: ({ questions }) => path.basename(questions),
  async ask() {
    const picked = await pickOne("Questions and Rubric", [
      ...BUNDLED_QUESTION_SETS.map((value) => ({ value, label: value })),
      { value: "", label: "$(folder-opened) A folder…", detail: "Your own files, or the study's from Get a Dataset" },
    ]);
    const questions = picked === "" ? (await askForFolder("A Folder of Questions"))?.fsPath : picked;
    return questions === undefined ? undefined : { questions };
  },
};

const CHOSEN_PROTOCOLS: FormField<FormInput> = {
  label: "Protocols",
  show: ({ protocols }) =>
    protocols.length === PROTOCOLS.length ? "all six" : protocols.map((name) => PROTOCOL_TITLES[name]).join(", "),
  async ask({ protocols }) {
    const picked = await pickMany(
      "Protocols",
      PROTOCOLS.map((value) => ({ value, label: PROTOCOL_TITLES[value] })),
      protocols,
    );
    return picked?.length ? { protocols: picked } : undefined;
  },
};
