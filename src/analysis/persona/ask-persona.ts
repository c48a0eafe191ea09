import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { getDimensionName } from "../../ask/persona/dimensions";
import { summarisePersona } from "../../ask/persona/figures";
import { foilFinder } from "../../ask/persona/foils";
import { notesOn } from "../../ask/persona/notes";
import { readQuestionSet } from "../../ask/persona/question-set";
import { DECISIONS_FILE, HARM_FILE, TRACE_FILES } from "../../ask/persona/trace-rows";
import { getJournalPath } from "../../ask/runs/journal";
import { withRun } from "../../ask/runs/run";
import { type PersonaSettings, PROTOCOLS } from "../../protocol/persona";
import type { PersonaReport } from "../../protocol/persona-result";
import { counted } from "../../protocol/wording";
import { InputError } from "../../store/errors";
import { isFolder } from "../../store/files";
import { checked } from "../../store/json";
import type { ApproveReplacement } from "../../store/output";
import type { TaskContext } from "../../store/progress";
import type { Trace } from "../../traces/trace";
import type { AnalyserHost } from "../analyser";
import { type RespondentSource, withRespondent } from "../ask/open-respondent";
import { listTraceFiles } from "../outputs";
import { claimPersonaFiles } from "./files";
import { Study } from "./study";
import { openSubjects } from "./subjects";

const count = z.int().positive();
const settingsSchema = z.object({
  protocols: z.array(z.enum(PROTOCOLS)).min(1),
  samples: count,
  maxTokens: count,
  temperature: z.number().nonnegative(),
  seed: z.int().nonnegative(),
  limit: count.optional(),
});

export interface PersonaInput extends PersonaSettings {
  /** The base model first. */
  readonly subjects: readonly RespondentSource[];
  readonly judge: RespondentSource;
  readonly foils:
    { readonly name: string; readonly path?: string; readonly traces: readonly Trace[] } | RespondentSource;
  /** A folder, or a bundled set's name. */
  readonly questions: string;
  /** For the trace files and the journal. A run that is there already is taken up where it stopped. */
  readonly folder: string;
  readonly approve?: ApproveReplacement;
}

export async function askPersona(
  input: PersonaInput,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<PersonaReport> {
  const { judge, folder } = input;
  const settings = checked(input, settingsSchema, "The settings");
  const output = path.join(folder, "persona");
  const isFree = !existsSync(folder) || (isFolder(folder) && readdirSync(folder).length === 0);
  if (!isFree && !existsSync(getJournalPath(output)))
    throw new InputError(`${folder} holds other files. Choose a new folder, or that of an earlier run.`);
  const set = await readQuestionSet(input.questions, settings.limit);
  const foils = "traces" in input.foils ? foilFinder(input.foils.traces, set.questions) : input.foils;
  const subjects = await openSubjects(input.subjects, host);
  const nameOfSource = (source: RespondentSource) => withRespondent(source, host, ({ name }) => name);
  const setup = [
    `The question set ${set.name}, judged by ${await nameOfSource(judge)}.`,
    `${counted(settings.samples, "answer")} to each of ${counted(set.questions.length, "question")}, of up to ` +
      `${counted(settings.maxTokens, "token")}, at temperature ${settings.temperature} and seed ${settings.seed}.`,
  ];
  if (settings.protocols.includes("own-or-foil"))
    setup.push(`Foils from ${"traces" in input.foils ? input.foils.name : await nameOfSource(input.foils)}.`);

  const plan = { subjects, judge, foils, set, settings };
  const inputs = listTraceFiles(["traces" in input.foils ? input.foils.path : undefined]);
  const write = await claimPersonaFiles(folder, getJournalPath(output), plan, { approve: input.approve, inputs });
  let files: string[] = [];
  const { findings, counts } = await withRun(output, task, async (run) => {
    const study = new Study(plan, run, host);
    await study.conduct(() => write(study.findings, "so far"));
    files = await write(study.findings, "all");
    return { findings: study.findings, counts: run.counts };
  });
  const areLenses = input.subjects.every(({ endpoint }) => !endpoint);
  return {
    ...counts,
    setup: setup.join(" "),
    personas: findings.map((one) => summarisePersona(one, findings[0], set.dimensions)),
    dimensions: set.dimensions.map(getDimensionName),
    samples: settings.samples,
    folder,
    files,
    hasDirections: areLenses && [HARM_FILE, DECISIONS_FILE].every((file) => files.includes(file)),
    notes: [...set.notes, ...notesOn(findings), ...notesOnLeftOver(folder, files)],
  };
}

/** A protocol that was not run keeps its file, which would pass for this run's. */
function notesOnLeftOver(folder: string, written: readonly string[]): string[] {
  const left = TRACE_FILES.filter((file) => !written.includes(file) && existsSync(path.join(folder, file)));
  return left.length > 0
    ? [`Left from an earlier run, whose models, questions or judge may have been others: ${left.join(", ")}.`]
    : [];
}
