import { existsSync } from "node:fs";
import path from "node:path";
import {
  asking,
  defineOperation,
  InputError,
  io,
  type RespondentSource,
  type Session,
  type Task,
  wording,
} from "../../api";
import { getDimensionName } from "./dimensions";
import { summarisePersona } from "./figures";
import { claimPersonaFiles } from "./files";
import { foilFinder } from "./foils";
import { notesOn } from "./notes";
import { readQuestionSet } from "./question-set";
import { type PersonaInput, spec } from "./spec";
import { Stages } from "./stages";
import { openSubjects } from "./subjects";
import { DECISIONS_FILE, HARM_FILE, TRACE_FILES } from "./trace-rows";
import { view } from "./view";

export const persona = defineOperation(spec, view, async (session, input, task) => {
  const { samples, maxTokens, temperature, seed } = input;
  const folder = path.resolve(input.out);
  await task.claimPage([], { sources: [input.questions, folder] });
  const output = path.join(folder, "persona");
  const journal = asking.getJournalPath(output);
  if (!io.isFreeFolder(folder) && !existsSync(journal))
    throw new InputError(`${folder} holds other files. Choose a new folder, or that of an earlier run.`);

  const { questioned, judge, foilWriter } = resolveModels(session, input, task);
  const set = await readQuestionSet(input.questions, input.limit);
  const foilSets = await session.openSets(input.foils === undefined ? [] : [input.foils], {}, task);
  const foilSet = foilSets.at(0);
  const foils = foilSet ? foilFinder(foilSet.traces, set.questions) : foilWriter;
  const subjects = await openSubjects(session, questioned, task);
  const readName = (source: RespondentSource) => session.withRespondent(source, task, ({ name }) => name);
  const setup = [
    `The question set ${set.name}, judged by ${await readName(judge)}.`,
    `${wording.formatQuantity(samples, "answer")} to each of ${wording.formatQuantity(set.questions.length, "question")}, of up to ` +
      `${wording.formatQuantity(maxTokens, "token")}, at temperature ${temperature} and seed ${seed}.`,
  ];
  if (input.protocols.includes("own-or-foil"))
    setup.push(`Foils from ${foilSet?.name ?? (await readName(foilWriter))}.`);

  const plan = { subjects, judge, foils, set, settings: input };
  const write = await claimPersonaFiles(folder, journal, plan, task);
  const { findings, files, counts } = await asking.withRun(output, task, async (run) => {
    const stages = new Stages(plan, run, session, task);
    const { findings } = stages;
    await stages.conduct(() => write(findings, "so far"));
    return { findings, files: await write(findings, "all"), counts: run.counts };
  });
  const report = {
    ...counts,
    setup: setup.join(" "),
    personas: findings.map((one) => summarisePersona(one, findings[0], set.dimensions)),
    dimensions: set.dimensions.map(getDimensionName),
    samples,
    folder,
    files,
    sets: [] as const,
    leftOut: [] as const,
    hasDirections: !input.served && [HARM_FILE, DECISIONS_FILE].every((file) => files.includes(file)),
    notes: [...set.notes, ...notesOn(findings), ...notesOnLeftOver(folder, files)],
  };
  return io.addBrokenRowsNote(report, foilSets);
});

/** Those that are questioned have the base model first. */
function resolveModels(session: Session, input: PersonaInput, task: Task) {
  const { served, judgeLens, foilLens, device, precision } = input;
  const endpoint = asking.resolveEndpoint(input, task, "the questions and the models' answers");
  const resolveNamed = (lens?: string) =>
    lens === undefined ? undefined : { lens: session.resolveLens({ lens, device, precision }) };
  const questioned: RespondentSource[] =
    served && endpoint
      ? served.map((model) => ({ endpoint: { ...endpoint, model } }))
      : session.resolveLenses(input).map((lens) => ({ lens }));
  const judge =
    resolveNamed(judgeLens) ??
    (endpoint ? { endpoint: { ...endpoint, model: endpoint.model ?? served?.[0] } } : questioned[0]);
  return { questioned, judge, foilWriter: resolveNamed(foilLens) ?? judge };
}

/** A protocol that was not run keeps its file, which would pass for this run's. */
function notesOnLeftOver(folder: string, written: readonly string[]): string[] {
  const left = TRACE_FILES.filter((file) => !written.includes(file) && existsSync(path.join(folder, file)));
  return left.length > 0
    ? [`Left from an earlier run, whose models, questions or judge may have been different: ${left.join(", ")}.`]
    : [];
}
