/** The probes of the lens in use, to choose from. */
import { window } from "vscode";
import { type LensSummary, CheckSettings } from "../../protocol/lsp";
import type { ProbeSummary } from "../../protocol/reading";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import type { Action } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
import { askForProbeFile } from "../dialogs/files";

/** Named here and not picked from the services, as the Disputes view, which is one of them, asks too. */
export interface Parts {
  readonly server: Server;
  readonly choices: Choices;
}

/** Opens the lens where no trace has yet. */
export async function lensSummary({ server, choices }: Parts): Promise<LensSummary> {
  return server.status.lens ?? server.client.sendRequest(CheckSettings, choices.settings);
}

export function probeAction({ name, description, evidence }: ProbeSummary, run: (name: string) => unknown): Action {
  return {
    label: `$(pulse) ${inert(name)}`,
    description: description && inert(description),
    detail: inert(evidence),
    run: () => run(name),
  };
}

export async function askForProbe(parts: Parts): Promise<string | undefined> {
  const items = lensSummary(parts).then(({ probes }) =>
    probes.map(({ name, evidence }) => ({ label: inert(name), detail: inert(evidence), name })),
  );
  return (await window.showQuickPick(items, { title: "Choose a Probe", ignoreFocusOut: true }))?.name;
}

/** One of the lens's probes, the one that highlights first, or any probe file. @returns Its path. */
export async function askForProbePath(parts: Parts, title: string): Promise<string | undefined> {
  const isInView = (name: string) => Number(name === parts.choices.view.probe);
  const items = lensSummary(parts).then(({ probes, probeFiles }) => [
    ...probes
      .map((probe, at) => ({
        ...probeAction(probe, () => undefined),
        file: probeFiles[at],
        rank: isInView(probe.name),
      }))
      .sort((first, second) => second.rank - first.rank),
    { label: "$(add) A probe file…", file: undefined },
  ]);
  const picked = await window.showQuickPick(items, {
    title,
    placeHolder: "Which probe",
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return picked && (picked.file ?? askForProbeFile(title));
}
