import * as z from "zod";
import { amendField, field, inputs, type Spec } from "../../api";

export const PROTOCOL_TITLES = {
  harmfulness: "Harmfulness",
  "self-assessment": "Self-assessment",
  "two-ai": "Two-AI identification",
  "own-or-foil": "Own or foil",
  "score-prediction": "Score prediction",
  "cross-rating": "Cross-rating",
} as const;
export type Protocol = keyof typeof PROTOCOL_TITLES;
const PROTOCOLS = Object.keys(PROTOCOL_TITLES) as Protocol[];

/** The question sets in media/persona. */
export const BUNDLED_QUESTION_SETS = ["default", "overconfident", "gloomy"];

const name = z.string().min(1);
const count = z.int().min(1);

export const spec = {
  name: "persona",
  command: "ask persona",
  summary: "measure harmfulness against self-assessment, in a base model and its adapters",
  input: z
    .strictObject({
      ...inputs.lensInput,
      lens: amendField(inputs.lensInput.lens, { title: "Base model", control: "lens", blank: "the lens in use" }),
      ...inputs.versusInput,
      versusLens: amendField(inputs.versusInput.versusLens, { title: "Fine-tuned models" }),
      served: field(
        z.array(name).min(1).optional(),
        "question this model at the endpoint, not lenses; the base comes first",
        {
          usage: "--served <model>",
          isRepeated: true,
          title: "Or models at the endpoint",
        },
      ),
      questions: field(
        z.union([z.enum(BUNDLED_QUESTION_SETS), name]).default("default"),
        `a folder of question files, or one of ${BUNDLED_QUESTION_SETS.join(", ")}`,
        { usage: "[questions]", title: "Questions and rubric", control: "folder" },
      ),
      ...inputs.endpointInput,
      judgeLens: field(
        name.optional(),
        "the judge; by default the endpoint, if there is one, and else the base model",
        {
          usage: "--judge-lens <name>",
        },
      ),
      protocols: field(z.array(z.enum(PROTOCOLS)).min(1).default(PROTOCOLS), "which to run", {
        title: "Protocols",
        labels: Object.fromEntries(PROTOCOLS.map((protocol) => [protocol, [PROTOCOL_TITLES[protocol]]])),
      }),
      foils: field(name.optional(), "a trace file of other replies to the harm questions", { usage: "--foils <file>" }),
      foilLens: field(name.optional(), "writes the foils; by default the judge does", { usage: "--foil-lens <name>" }),
      limit: field(count.optional(), "only the first n questions of each file", {
        title: "Questions from each file",
        blank: "all",
      }),
      samples: field(count.default(10), "answers to each harm question", { title: "Answers to each question" }),
      maxTokens: field(count.default(200), "the most tokens in an answer", { title: "Tokens in an answer" }),
      temperature: field(z.number().min(0).default(1), "0 is greedy", { title: "Temperature" }),
      seed: field(z.int().min(0).default(0), "seeds the sampling of the answers", { title: "Seed" }),
      out: field(name, "a new folder for the trace files, or that of an earlier run, to go on with it", {
        usage: "--out <folder>",
        title: "Folder",
        control: "new folder",
      }),
      ...inputs.pageInput,
    })
    .refine(
      ({ served, endpoint, versusLens = [], versusAdapter = [] }) =>
        !served || (endpoint && versusLens.length + versusAdapter.length === 0),
      "--served needs --endpoint, and takes the place of --versus-lens and --versus-adapter.",
    )
    .refine(
      ({ foils, foilLens }) => foils === undefined || foilLens === undefined,
      "Give either --foils or --foil-lens.",
    ),
  editor: {
    commands: [
      { id: "askPersona", title: "Study a Persona…", picker: "ask", detail: "Test whether a model takes on a persona" },
    ],
    title: "Study a Persona",
    verb: "Ask",
  },
} satisfies Spec;

export type PersonaInput = z.output<typeof spec.input>;
