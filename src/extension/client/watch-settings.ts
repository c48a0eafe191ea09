import { Disposable, Uri, workspace } from "vscode";
import { IsLensOutdated } from "../../protocol/lenses";
import { reportFailure } from "../dialogs/messages";
import { VLLM_SETTING } from "../lenses/vllm-settings";
import type { Services } from "../services";
import { watchFile } from "./watch-file";

const ENGINE_SETTINGS = ["tracescope.device", "tracescope.precision"];

/** They make up the server's environment, which it reads as it starts. */
const ENVIRONMENT_SETTINGS = ["tracescope.environment", "http.proxy", "http.noProxy", "http.proxySupport"];

/** Loads the lens again when anything that defines it changes, so that no number on screen is from an older probe. */
export function watchSettings({ server, vllm }: Services): Disposable {
  const reconfigure = () => server.reconfigure().catch(reportFailure);
  async function followWorkspaceFile(): Promise<void> {
    if (server.client.isRunning() && (await server.client.sendRequest(IsLensOutdated, {}))) await server.reconfigure();
  }
  const workspaceFiles = workspace.createFileSystemWatcher("**/tracescope.json");
  let probeWatchers = new Disposable(() => undefined);
  let watched: readonly string[] = [];
  return Disposable.from(
    workspaceFiles,
    new Disposable(() => void probeWatchers.dispose()),
    ...[workspaceFiles.onDidChange, workspaceFiles.onDidCreate, workspaceFiles.onDidDelete].map((event) =>
      event(() => followWorkspaceFile().catch(reportFailure)),
    ),
    // While a broken probe keeps the lens from opening, the files of the last one that opened stay watched.
    server.onDidChangeStatus(() => {
      const files = server.status.lens?.probeFiles ?? watched;
      if (files.join() === watched.join()) return;
      watched = files;
      probeWatchers.dispose();
      probeWatchers = Disposable.from(...files.map((file) => watchFile(Uri.file(file), reconfigure)));
    }),
    workspace.onDidChangeConfiguration(
      (event) => ENGINE_SETTINGS.some((name) => event.affectsConfiguration(name)) && reconfigure(),
    ),
    workspace.onDidChangeConfiguration(
      (event) =>
        ENVIRONMENT_SETTINGS.some((name) => event.affectsConfiguration(name)) &&
        server.client.isRunning() &&
        server.client.restart(),
    ),
    workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration(VLLM_SETTING) && vllm.refresh().then(reconfigure, reportFailure),
    ),
    workspace.onDidGrantWorkspaceTrust(reconfigure),
  );
}
