import { CheckSettings } from "../../protocol/lsp";
import type { Services } from "../services";

/** The lens is fetched and checked first, so that one which does not load leaves the present one in use. */
export async function switchTo({ server, choices }: Services, lens: string): Promise<void> {
  await server.client.sendRequest(CheckSettings, choices.settingsFor(lens));
  choices.chooseLens(lens);
  await server.reconfigure();
}
