import { ConfigurationTarget, Disposable, window, workspace } from "vscode";
import { ApproveNeuronpedia, RereadDescriptions } from "../../protocol/descriptions";
import type { Services } from "../services";
import { registerRenameProvider } from "./rename";

export function registerDescriptions(services: Services): Disposable {
  const { server } = services;
  const files = workspace.createFileSystemWatcher("**/tracescope.{names,descriptions,autointerp}.jsonl");
  for (const event of [files.onDidChange, files.onDidCreate, files.onDidDelete])
    event(() => server.client.isRunning() && server.notify(RereadDescriptions, {}));

  // The question is put once in a window. Whoever closes it has not agreed.
  let question: Promise<void> | undefined;
  const approvals = server.client.onRequest(ApproveNeuronpedia, async ({ host }) => {
    if (consent() === "ask") await (question ??= askForConsent(host));
    return consent() === "on";
  });
  return Disposable.from(files, approvals, registerRenameProvider(services));
}

/** The setting's scope keeps a workspace from giving it. */
function consent(): string {
  return workspace.getConfiguration("tracescope").get("neuronpedia", "ask");
}

async function askForConsent(host: string): Promise<void> {
  const answer = await window.showInformationMessage(
    `This SAE is on Neuronpedia. Look up the descriptions of the features that you view? ${host} gets the SAE's id and those features' indices, and no text of a trace.`,
    "Look Them Up",
    "Never",
  );
  const setting = answer === "Never" ? "off" : "on";
  if (answer) await workspace.getConfiguration("tracescope").update("neuronpedia", setting, ConfigurationTarget.Global);
}
