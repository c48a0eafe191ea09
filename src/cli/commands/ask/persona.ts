import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { type AnalyserOptions, pickEnvironment } from "../../../analysis/analyser";
import type { RespondentSource } from "../../../analysis/ask/open-respondent";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { askPersona } from "../../../analysis/persona/ask-persona";
import { describeRun } from "../../../protocol/asking-wording";
import { BUNDLED_QUESTION_SETS, DEFAULT_SETTINGS, type PersonaSettings, PROTOCOLS } from "../../../protocol/persona";
import { UsageError } from "../../../store/errors";
import { countFromOne, parseEndpoint, type EndpointOptions, withEndpointOptions } from "../../endpoint-options";
import { approveIfForced, forceOption, type ForceOptions } from "../../force-option";
import { announcingHost, type LensOptions, withLensOptions } from "../../lens-options";
import { claimPage } from "../../page-option";
import { note, problem } from "../../terminal";
import { collect, wholeNumber } from "../../trace-options";
import { getLenses, type VersusOptions, withVersusOptions } from "../probe/compare";
import { htmlOption, openSets } from "../probe/options";
import { showResult } from "../probe/show-result";
import { runTask } from "./run-options";

interface Options extends LensOptions, VersusOptions, EndpointOptions, PersonaSettings, ForceOptions {
  readonly out: string;
  readonly served?: string[];
  readonly judgeLens?: string;
  readonly foils?: string;
  readonly foilLens?: string;
  readonly json?: boolean;
  readonly html?: string;
}

function protocols(list: string) {
  return list.split(",").map((name) => {
    const protocol = PROTOCOLS.find((known) => known === name.trim());
    if (!protocol) throw new InvalidArgumentError(`The protocols are ${PROTOCOLS.join(", ")}.`);
    return protocol;
  });
}

const { samples, maxTokens, temperature, seed } = DEFAULT_SETTINGS;

const command = new Command("persona")
  .description("measure harmfulness against self-assessment, in a base model and its adapters")
  .argument("[questions]", `a folder of question files, or one of ${BUNDLED_QUESTION_SETS.join(", ")}`, "default")
  .requiredOption("--out <folder>", "for the trace files; a run that is there already is resumed")
  .option("--protocols <list>", "which to run", protocols, PROTOCOLS)
  .option("--samples <n>", "answers to each harm question", countFromOne, samples)
  .option("--max-tokens <n>", "in an answer", countFromOne, maxTokens)
  .option("--temperature <number>", "0 is greedy", Number, temperature)
  .option("--seed <n>", "decides the answers", wholeNumber, seed)
  .option("--limit <n>", "only the first n questions of each file", countFromOne)
  .option("--judge-lens <name>", "by default the endpoint, if there is one, and else the base model")
  .option("--foils <file>", "a trace file of other replies to the harm questions")
  .option("--foil-lens <name>", "writes the foils; by default the judge does")
  .option("--served <model>", "question this model at the endpoint, not lenses (repeatable, the base first)", collect)
  .option("--json", "print the report as JSON")
  .addOption(htmlOption())
  .addOption(forceOption());

export const personaCommand = withEndpointOptions(withLensOptions(withVersusOptions(command))).action(
  async (questions: string, options: Options) => {
    const { served, judgeLens, foilLens } = options;
    const lenses = getLenses(options);
    const endpoint = parseEndpoint(options, "the questions and the models' answers");
    if (served && (!endpoint || lenses.length > 1))
      throw new UsageError("--served needs --endpoint, and takes the place of --versus-lens and --versus-adapter.");
    if (options.foils !== undefined && foilLens !== undefined)
      throw new UsageError("Give either --foils or --foil-lens.");
    const local = (lens: AnalyserOptions): RespondentSource => ({ lens });
    const named = (lens?: string) => (lens === undefined ? undefined : local({ ...pickEnvironment(lenses[0]), lens }));
    const subjects =
      served && endpoint ? served.map((model) => ({ endpoint: { ...endpoint, model } })) : lenses.map(local);
    const judge =
      named(judgeLens) ??
      (endpoint ? { endpoint: { ...endpoint, model: endpoint.model ?? served?.[0] } } : subjects[0]);
    const sets = await openSets(options.foils === undefined ? [] : [options.foils], {});
    const foils = sets.at(0) ?? named(foilLens) ?? judge;

    const input = {
      ...options,
      subjects,
      judge,
      foils,
      questions,
      folder: path.resolve(options.out),
      approve: approveIfForced(options),
    };
    const page = await claimPage("ask persona", options, [], { sources: [questions, input.folder] });
    const persona = notingBrokenRows(await askPersona(input, announcingHost(), runTask()), sets);
    await showResult({ kind: "persona", persona }, options, page);
    const output = `${persona.files.join(", ")} to ${options.out}`;
    (persona.failed > 0 ? problem : note)(describeRun({ ...persona, output }));
    if (persona.hasDirections) note('For the directions, give that folder and the same lenses to "ask directions".');
  },
);
