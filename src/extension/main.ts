import type { ExtensionContext } from "vscode";
import { watchSettings } from "./client/watch-settings";
import { registerTable } from "./command-table";
import { COMMANDS } from "./commands";
import { registerDescriptions } from "./descriptions/register";
import { reportFailure } from "./dialogs/messages";
import { registerFeatures } from "./features/register";
import { registerPrecision } from "./lenses/precision";
import { VllmSettings } from "./lenses/vllm-settings";
import { replaceBinaryTabs } from "./list/binary-tabs";
import { followEditor } from "./list/follow-editor";
import { restoreResults } from "./operations/restore";
import { registerReportLens } from "./probes/report-lens";
import { registerCodeLenses } from "./reading/code-lenses";
import { Highlights } from "./reading/highlights";
import { registerHovers } from "./reading/hovers";
import { restorePageTabs } from "./reading/page-tabs";
import { registerStatusBar } from "./reading/status-bar";
import { createServices, type Services } from "./services";
import { followPathSetting } from "./start/terminal-path";

let services: Services | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const vllm = new VllmSettings(context.secrets);
  await vllm.refresh();
  services = createServices(context, vllm);
  const { server, sync, readings, review, blindness, list } = services;
  new Highlights(readings, context.subscriptions);
  context.subscriptions.push(
    registerTable(services, COMMANDS),
    registerCodeLenses(services),
    registerReportLens(),
    registerFeatures(services),
    registerHovers(server, sync),
    registerDescriptions(services),
    registerStatusBar(services),
    registerPrecision(services),
    watchSettings(services),
    followPathSetting(context),
    replaceBinaryTabs(services),
    blindness.onDidToggle(() => list.refresh()),
  );
  restoreTabs(services, context).catch(reportFailure);
  blindness.restore();
  review.resume();
  sync.followVisible();
}

/** The list follows the editor only afterwards, or each tab that comes back would move it to another file. */
async function restoreTabs(restored: Services, { subscriptions }: ExtensionContext): Promise<void> {
  try {
    restoreResults(restored);
    await restorePageTabs(restored.state, subscriptions);
  } finally {
    subscriptions.push(followEditor(restored));
  }
}

export async function deactivate(): Promise<void> {
  if (services?.server.client.isRunning()) await services.server.client.stop();
}
