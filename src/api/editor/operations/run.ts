import { URI } from "vscode-uri";
import type { Operation } from "../../../operations/operation";
import { type RunOptions, runOperation as run } from "../../../operations/run-operation";
import {
  type Message,
  type Outcome,
  PartialOutcome,
  type RunOperation,
  type SetStamp,
} from "../../../protocol/operations";
import { lensInput } from "../../../session/inputs";
import type { SourcePrecision } from "../../../sources/source";
import { InputError } from "../../../store/errors";
import { keyOfTurns } from "../../../traces/index/entries";
import type { Context, RequestHandlerFn } from "../context";
import { followScoredFile, omitScored } from "../list/unscored";

export function findOperation({ operations }: Context, name: string): Operation {
  const operation = operations.find(({ spec }) => spec.name === name);
  if (!operation) throw new InputError(`There is no operation called "${name}".`);
  return operation;
}

/** Input that the user can put right is refused in the reply, so that the editor can offer the form again. */
export const runOperation: RequestHandlerFn<typeof RunOperation> = async (context, params, signal) => {
  const { client, session, lens, files } = context;
  const { partialToken, keepsRows } = params;
  const operation = findOperation(context, params.operation);
  const { endpointKey: _endpointKey, vllmKey: _vllmKey, ...input } = params.input;
  const [messages, sets, rows]: [Message[], SetStamp[], unknown[]] = [[], [], []];
  const buildOutcome = (result: unknown): Outcome => ({
    ...{ operation: params.operation, input, sets, messages },
    result: operation.spec.hasRows && keepsRows ? rows : result,
    page: operation.view(result),
  });

  // The list shows the scores of the lens in use, with the probes that it has now.
  const namesLens = Object.keys(lensInput).some((key) => key in input);
  const fillsList = operation.spec.editor?.fillsList;
  if (fillsList && !namesLens) await followScoredFile(context, input);
  const loaded = namesLens ? undefined : lens.signal;
  const scored = { isAny: false };
  const listeners: RunOptions<unknown, unknown> = {
    nameField: ({ title, key }) => title ?? key,
    onMessage: (message) => messages.push(message),
    onRow(row) {
      if (keepsRows) rows.push(row);
    },
    onPartial: (soFar) =>
      partialToken !== undefined && client.sendPart(PartialOutcome, partialToken, buildOutcome(soFar)),
    onSets(opened) {
      for (const { name, path, traces } of opened) {
        sets.push({ name, path, keys: traces.map(({ turns }) => keyOfTurns(turns)) });
        context.blindReviews.noteListed(path);
      }
    },
    onAnalysis({ turns }, analysis) {
      scored.isAny = lens.reads({ turns });
      if (scored.isAny && loaded && !loaded.aborted) files.scores.add(keyOfTurns(turns), analysis.scores);
    },
  };

  const chosen = "lens" in input || "endpoint" in input ? undefined : lens.choiceSignal;
  // Work that reads at the precision of the settings starts again when that is switched.
  const [precisions, switched] = [new Set<SourcePrecision>(), new AbortController()];
  const { precisionSignal } = lens;
  const restart = () => precisions.size > 0 && !("precision" in input) && switched.abort();
  precisionSignal.addEventListener("abort", restart);
  lens.forgetRefusal();
  try {
    session.blindGuard.check();
    const asked = fillsList && !keepsRows ? await omitScored(context, params.input) : params.input;
    const result = await client.withProgress(AbortSignal.any([signal, chosen ?? signal, switched.signal]), (task) => {
      const { approve: approveDownload, provideToken } = lens.buildHost(task);
      const consent = { approveDownload, provideToken, approveReplacement: client.approveReplacement };
      return run(session, operation, asked, { ...task, ...consent, ...listeners, precisions });
    });
    if (!scored.isAny || !loaded) return buildOutcome(result);
    // A probe was added meanwhile. Reading again costs little, as it all is in the cache.
    if (loaded.aborted) return await runOperation(context, params, signal);
    if (typeof input.file === "string") await context.features.catchUp(URI.file(input.file).toString());
    return buildOutcome(result);
  } catch (error) {
    if (chosen?.aborted) throw new InputError("The lens was changed before the work was done. Run the command again.");
    if (switched.signal.aborted && !signal.aborted) return await runOperation(context, params, signal);
    if (error instanceof InputError) return { refusal: error.message, errorName: error.name };
    throw error;
  } finally {
    precisionSignal.removeEventListener("abort", restart);
    if (scored.isAny) files.scores.endBatch();
    else if (sets.length > 0) files.scores.recall();
  }
};
