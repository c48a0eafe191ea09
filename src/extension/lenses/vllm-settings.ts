import { ConfigurationTarget, type SecretStorage, workspace } from "vscode";
import { problemWithAddress } from "../../protocol/endpoint";
import type { LensSettings } from "../../protocol/lsp";

export type VllmServer = Pick<LensSettings, "vllmKey"> & { readonly vllm: string };

export const VLLM_SETTING = "tracescope.vllm.url";

/** The vLLM server in the user's own settings. Their scope is the machine, so no workspace can set it. */
export class VllmSettings {
  /** Undefined where none is set. */
  current?: VllmServer;

  constructor(private readonly secrets: SecretStorage) {}

  /** Reads the address and its key again. */
  async refresh(): Promise<void> {
    const url = workspace.getConfiguration().get<string>(VLLM_SETTING)?.trim();
    this.current = url ? { vllm: url, vllmKey: await this.findKey(url) } : undefined;
  }

  async findKey(url: string): Promise<string | undefined> {
    return problemWithAddress(url) ? undefined : this.secrets.get(getSecretName(url));
  }

  async save({ vllm, vllmKey }: VllmServer): Promise<void> {
    await (vllmKey ? this.secrets.store(getSecretName(vllm), vllmKey) : this.secrets.delete(getSecretName(vllm)));
    await workspace.getConfiguration().update(VLLM_SETTING, vllm, ConfigurationTarget.Global);
    await this.refresh();
  }
}

/** A key is kept for its server, so that a change of address cannot send it to another. */
function getSecretName(url: string): string {
  return `vllm.key.${new URL(url).origin}`;
}
