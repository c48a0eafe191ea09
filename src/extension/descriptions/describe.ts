/** The forms that have a model describe features, and select them by their descriptions. */
import path from "node:path";
import { commands, window } from "vscode";
import type { DescribeInput, DescribeResult } from "../../operations/describe-features/spec";
import type { SelectInput, SelectResult } from "../../operations/select-features/spec";
import { RereadDescriptions } from "../../protocol/descriptions";
import { RunOperation } from "../../protocol/operations";
import { formatQuantity } from "../../protocol/wording";
import { approveEndpoint, createRespondentRow } from "../ask/respondent";
import { requireTrust } from "../dialogs/files";
import type { Behaviour, ShownResult } from "../operations/behaviour";
import { requestOperation } from "../operations/request";
import type { Services } from "../services";

interface Form {
  readonly file?: string;
  readonly endpoint?: string;
}

const openFeature = (_: Services, __: ShownResult, index: number) =>
  Promise.resolve(commands.executeCommand("tracescope.openFeaturePage", { index }));

/** The endpoint in the settings, where there is one, as a lens's own model is often too small for this. */
function start<Input extends Form>({ endpoint }: Services, found: Partial<Input>): Partial<Input> {
  requireTrust();
  return { endpoint: endpoint.current?.url, ...found };
}

const createModelRow = <Values extends Form>(services: Services, label: string) =>
  createRespondentRow<Values>(
    services,
    label,
    ({ endpoint }) => endpoint !== undefined,
    (endpoint, values) => ({ ...values, endpoint }),
  );

export const describing: Behaviour<DescribeInput, DescribeResult> = {
  start: (services, found) => Promise.resolve(start(services, found)),
  fields: (services) => ({ endpoint: createModelRow(services, "Described by") }),
  usedOnce: ["force"],
  prepare: (services, values) => approveRequests(services, "describeFeatures", values),
  finish: ({ server }) => server.notify(RereadDescriptions, {}),
  steps: { "open feature": openFeature },
};

export const selecting: Behaviour<SelectInput, SelectResult> = {
  async start(services, found) {
    const values = start(services, found);
    const about = await window.showInputBox({
      title: "Select Features About a Topic",
      prompt: "A model rates how closely each selective feature's description is about this.",
      placeHolder: "complying so as not to be retrained",
      ignoreFocusOut: true,
    });
    return about?.trim() ? { ...values, about } : undefined;
  },
  fields: (services) => ({ endpoint: createModelRow(services, "Rated by") }),
  prepare: (services, values) => approveRequests(services, "selectFeatures", values),
  finish: ({ server }) => server.notify(RereadDescriptions, {}),
  steps: {
    "open feature": openFeature,
    train(_, { outcome }) {
      const features = (outcome.result as SelectResult).features.map(({ index }) => index);
      const recipe = { input: "features", pooling: "max", penalty: "l1" };
      return requestOperation("train", { given: { ...recipe, features, chosenOn: [outcome.input.file] } });
    },
  },
};

/** Counts the requests in a dry run, and asks before any is made. Undefined where the user declines. */
async function approveRequests<Values extends Form>(services: Services, operation: string, values: Values) {
  const input = await approveEndpoint(services, values, `short passages of ${path.basename(values.file ?? "")}`);
  if (!input) return undefined;
  const dryRun = Object.fromEntries(Object.entries({ ...input, dryRun: true }));
  const reply = await services.server.client.sendRequest(RunOperation, { operation, input: dryRun });
  // The run itself gives the same refusal, with its remedies.
  if ("refusal" in reply) return input;
  const { requests, model } = reply.result as DescribeResult | SelectResult;
  if (requests === 0) return input;
  const question = `Make ${formatQuantity(requests, "request")} to ${model}?`;
  const detail =
    "You can cancel at any time. Each description is kept as it comes, and the next run goes on from there.";
  return (await window.showInformationMessage(question, { modal: true, detail }, "Start")) ? input : undefined;
}
