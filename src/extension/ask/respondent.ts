/**
 * What the forms of all the commands that prompt a model share: who is asked, consent before anything is sent, and
 * where the answers go.
 */
import { Uri, window } from "vscode";
import { problemWithAddress } from "../../protocol/endpoint";
import type { Values } from "../../protocol/fields";
import { askForFile } from "../dialogs/files";
import type { FormField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import type { Choice } from "../dialogs/questions";
import { chooseFolder } from "../dialogs/trace-files";
import type { Services } from "../services";

const OWN_MODEL: Choice<"own"> = {
  value: "own",
  label: "The lens's own model",
  detail: "Nothing leaves this machine.",
};

export function nameEndpoint({ endpoint }: Services): string | undefined {
  const { url, model } = endpoint.current ?? {};
  return url && !problemWithAddress(url) ? `${model ?? "The model"} at ${new URL(url).host}` : undefined;
}

/** One of the local choices, or the address of the endpoint in the user's settings, which she can set up here. */
export async function chooseRespondent<Local>(
  services: Services,
  title: string,
  local: readonly Choice<Local>[],
): Promise<{ readonly local?: Local; readonly endpoint?: string } | undefined> {
  const name = nameEndpoint(services);
  const setUp = { label: `$(plug) Set up ${name ? "another" : "an"} endpoint…` };
  const known = name ? [{ label: inert(name), detail: "The endpoint in your settings." }] : [];
  const picked = await window.showQuickPick([...local, ...known, setUp], { title, ignoreFocusOut: true });
  if (!picked) return undefined;
  if ("value" in picked) return { local: picked.value };
  const endpoint = picked === setUp ? await services.endpoint.setUp() : services.endpoint.current;
  return endpoint && { endpoint: endpoint.url };
}

/** A form's row that chooses between the lens's own model and the endpoint. */
export function createRespondentRow<Form>(
  services: Services,
  label: string,
  isServed: (values: Form) => boolean,
  change: (endpoint: string | undefined, values: Form) => Partial<Form>,
): FormField<Form> {
  return {
    label,
    show: (values) => (isServed(values) ? (nameEndpoint(services) ?? "An endpoint") : OWN_MODEL.label),
    async ask(values) {
      const chosen = await chooseRespondent(services, label, [OWN_MODEL]);
      return chosen && change(chosen.endpoint, values);
    },
  };
}

/**
 * Where the values use an endpoint, fills in the one in the user's own settings, once she has agreed to what is sent.
 * The key is only in what this returns, which is sent and never kept. Undefined where she declines.
 * @param what Such as "the text of 106 traces".
 */
export async function approveEndpoint<Form extends { endpoint?: string }>(
  services: Services,
  values: Form,
  what: string,
): Promise<Form | undefined> {
  const endpoint = values.endpoint === undefined ? undefined : await services.endpoint.approve(what);
  if (values.endpoint !== undefined && !endpoint) return undefined;
  const { url, model, key, concurrency, timeoutSeconds: timeout, answerTokens } = endpoint ?? {};
  return { ...values, endpoint: url, endpointModel: model, endpointKey: key, concurrency, timeout, answerTokens };
}

/** A run that has no name of the user's is saved near the file that it is about. */
export function placeOutput<Form extends { file?: string }>(values: Form): Form {
  return { ...values, outFolder: values.file && chooseFolder(Uri.file(values.file).toString()) };
}

/** The start of a form about a file of questions. */
export async function askForQuestions(title: string, found: Values): Promise<{ file: string } | undefined> {
  const file = typeof found.file === "string" ? found.file : (await askForFile(title))?.fsPath;
  return file === undefined ? undefined : { ...found, file };
}
