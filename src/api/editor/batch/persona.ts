import { URI } from "vscode-uri";
import type { RespondentSource } from "../../../analysis/ask/open-respondent";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { askPersona as run } from "../../../analysis/persona/ask-persona";
import { compareDirections } from "../../../analysis/persona/directions";
import type { AskPersona, ComparePersonaDirections, Who } from "../../../protocol/persona";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";

export const askPersona: RequestHandlerFn<typeof AskPersona> = async (
  { client, files, lens, results },
  params,
  signal,
) => {
  const { endpoint, foils } = params;
  const getSource = (who: Who): RespondentSource => {
    if ("lens" in who) return { lens: lens.buildLensOptions(who.lens) };
    if (!endpoint) throw new InputError("No endpoint is set up. Run Set Up the Endpoint.");
    return { endpoint: { ...endpoint, model: who.served ?? endpoint.model } };
  };
  const sets = await openSets(files, { files: "file" in foils ? [foils.file] : [] });
  const input = {
    ...params,
    approve: client.approveReplacement,
    subjects: params.subjects.map(getSource),
    judge: getSource(params.judge),
    foils: "file" in foils ? sets[0] : getSource(foils),
  };
  const persona = await client.withProgress(signal, (task) => run(input, lens.buildHost(task), task));
  return results.keep({ kind: "persona", persona: notingBrokenRows(persona, sets) }, []);
};

export const comparePersonaDirections: RequestHandlerFn<typeof ComparePersonaDirections> = async (
  context,
  params,
  signal,
) => {
  const { client, files, lens, results } = context;
  const openSet = async (file: string) => (await openSets(files, { files: [URI.file(file).toString()] }))[0];
  const input = { ...params, openSet, lenses: params.lenses.map((name) => lens.buildLensOptions(name)) };
  const { comparison, sets } = await client.withProgress(signal, (task) =>
    compareDirections(input, lens.buildHost(task), task),
  );
  return results.keep({ kind: "comparison", comparison: notingBrokenRows(comparison, sets) }, sets);
};
