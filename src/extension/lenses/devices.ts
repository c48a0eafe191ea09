import { window, workspace } from "vscode";
import { Diagnose, SetUpCuda } from "../../protocol/lsp";
import { tell } from "../dialogs/messages";
import type { Services } from "../services";

export async function doctor({ server }: Services): Promise<void> {
  const report = await server.client.sendRequest(Diagnose, {});
  await window.showTextDocument(await workspace.openTextDocument({ language: "plaintext", content: `${report}\n` }));
}

export async function setUpCuda(services: Services): Promise<void> {
  const advice = await services.server.client.sendRequest(SetUpCuda, {});
  await services.server.reconfigure();
  tell(advice, { "Check Devices": () => doctor(services) });
}
